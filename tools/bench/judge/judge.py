#!/usr/bin/env python3
"""Judges public solutions as a contest would: compiled to Brainfuck, on an input at the problem's limits, in 2 s.

A solution counts if CPython passes the samples and answers that input within 2 s. Prints a line for each, and then the
share that is accepted at each level.
"""
import argparse
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import makers
import solutions

HERE = Path(__file__).resolve().parent
TIME_LIMIT, MEMORY_LIMIT = 2, 1 << 30


@dataclass(frozen=True)
class Run:
    output: bytes
    seconds: float
    was_cut_off: bool
    has_failed: bool


def run(command: list[str], given: Path, seconds: int) -> Run:
    with given.open() as stdin, tempfile.TemporaryFile() as stdout:
        limited = ["prlimit", f"--cpu={seconds}", *command]
        child = subprocess.Popen(limited, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        was_cut_off = -child.returncode in (signal.SIGKILL, signal.SIGXCPU)
        has_failed = child.returncode != 0 or usage.ru_maxrss * 1024 > MEMORY_LIMIT
        return Run(stdout.read(), usage.ru_utime + usage.ru_stime, was_cut_off, has_failed)


def lay_out(options: argparse.Namespace) -> None:
    """Writes PROBLEM.in for each problem, and PROBLEM-AUTHOR.py and .out for each solution that counts."""
    largest = runpy.run_path(options.inputs)["LARGEST"]
    options.folder.mkdir(parents=True)
    for problem, make in largest.items():
        makers.rng.seed(problem)
        lines = (" ".join(map(str, line)) if isinstance(line, (list, tuple)) else str(line) for line in make())
        (options.folder / f"{problem}.in").write_text("\n".join(lines) + "\n")
    for author, repository in enumerate(options.repositories):
        for problem, path in solutions.find(repository).items():
            source = solutions.git(repository, "show", f"HEAD:{path}") if problem in largest else ""
            if source and solutions.is_harmless(source) and solutions.passes_samples(source, options.statements, problem):
                solution = options.folder / f"{problem}-{author}.py"
                solution.write_text(source)
                answer = run([sys.executable, "-S", str(solution)], options.folder / f"{problem}.in", TIME_LIMIT)
                if not answer.has_failed:
                    solution.with_suffix(".out").write_bytes(answer.output)


def judge(options: argparse.Namespace, expected: Path) -> tuple[str, float]:
    """The verdict, and the seconds."""
    program = expected.with_suffix(".bf")
    command = [options.nzc, expected.with_suffix(".py"), "--target=bf", "--contest", "-o", program]
    if subprocess.run(command, capture_output=True, check=False).returncode:
        return "refused", 0
    given = options.folder / f"{expected.stem.split('-')[0]}.in"
    got = run([*shlex.split(options.interpreter), str(program)], given, TIME_LIMIT + 1)
    if got.was_cut_off:
        return "slow", got.seconds
    if got.output.split() != expected.read_bytes().split():
        return "stopped" if re.search(rb"[A-Z]\w*Error", got.output) else "wrong", got.seconds
    return "slow" if got.seconds > TIME_LIMIT else "failed" if got.has_failed else "accepted", got.seconds


def main() -> None:
    warnings.simplefilter("ignore")  # Those of parsing other people's code.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the cases are laid out, unless they are there already")
    parser.add_argument("statements", type=Path, nargs="?", help="a clone of Molmin/atcoder-problems")
    parser.add_argument("repositories", type=Path, nargs="*", help="clones of people's solutions")
    parser.add_argument("--interpreter", required=True, help="the judge's command, such as 'tritium -b -e'")
    parser.add_argument("--inputs", default=str(HERE / "largest_inputs.py"), help="a file like the default")
    parser.add_argument("--nzc", type=Path, default=HERE.parents[2] / "build" / "nzc")
    parser.add_argument("--only", default="*", help="a pattern of names, such as 'abc1*_c*'")
    options = parser.parse_args()
    if not options.folder.exists():
        if not options.repositories:
            parser.error("laying out the cases needs the statements and some repositories")
        lay_out(options)
    verdicts: dict[str, Counter[str]] = {}
    for expected in sorted(options.folder.glob(f"{options.only}.out")):
        verdict, seconds = judge(options, expected)
        print(f"{expected.stem}\t{verdict}\t{seconds:.2f}", flush=True)
        verdicts.setdefault(expected.stem.split("-")[0][-1].upper(), Counter())[verdict] += 1
    for level, counts in sorted(verdicts.items()):
        print(f"{level}: {counts['accepted'] / counts.total():.0%} of {counts.total()} accepted {dict(counts)}")


if __name__ == "__main__":
    main()
