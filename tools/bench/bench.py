#!/usr/bin/env python3
"""Prints the size, steps and time of the Brainfuck for each benchmark, beside the peers' figures, as Markdown.

Every output is compared with CPython's. Sizes and steps are exact, and the peers' are in peers.tsv. Times are CPU
seconds on the large input, and are comparable only within one run.
"""
import argparse
import csv
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from inputs import INPUTS, input_for

HERE = Path(__file__).resolve().parent


def run(command: list[str], given: bytes, limit: float) -> tuple[float, subprocess.CompletedProcess[bytes] | None]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=limit, check=False)
    except subprocess.TimeoutExpired:
        return limit, None
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done


class Benchmark:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.ratios: dict[str, list[float]] = {"size": [], "steps": [], "time": []}
        with open(HERE / "peers.tsv", encoding="utf-8") as table:
            self.peers = {row["program"]: row for row in csv.DictReader(table, delimiter="\t")}

    def checked_run(self, command: list[str], name: str, is_large: bool) -> tuple[float, bytes | None]:
        given = input_for(name, is_large)
        expected = subprocess.check_output([sys.executable, HERE / "programs" / f"{name}.nz"], input=given)
        seconds, done = run(command, given, self.options.time_limit)
        if done and done.stdout != expected:
            sys.exit(f"{shlex.join(command)} does not print what CPython prints")
        return seconds, done.stderr if done else None

    def against(self, measure: str, ours: float, theirs: str) -> str:
        if theirs == "-":
            return "-"
        self.ratios[measure].append(float(theirs) / ours)
        return f"1/{self.ratios[measure][-1]:.1f}"

    def time(self, program: Path, name: str) -> tuple[float, str]:
        seconds, finished = self.checked_run([*shlex.split(self.options.interpreter), str(program)], name, True)
        return seconds, f"{'>' if finished is None else ''}{seconds:.2f}"

    def row(self, name: str) -> list[str]:
        nzc, program = str(self.options.nzc), self.folder / f"{name}.bf"
        source = str(HERE / "programs" / f"{name}.nz")
        compiling, _ = run([nzc, source, "--target=bf", "-o", str(program), *self.options.with_option], b"", 60)
        _, report = self.checked_run([nzc, "run", str(program), "--stats"], name, False)
        size, steps = program.stat().st_size, int((report or b"").split()[-1])
        peer = self.peers.get(name, {})
        cells = [name, f"{compiling:.2f}", f"{size:,}", self.against("size", size, peer.get("nazuki_bytes", "-"))]
        cells += [f"{steps:,}", self.against("steps", steps, peer.get("nazuki_steps_small", "-"))]
        if self.options.no_time:
            return cells
        seconds, shown = self.time(program, name)
        peer_program = (self.options.peer or self.folder / "none") / f"{name}.bf"
        if not peer_program.exists():
            return [*cells, shown, "-", "-"]
        peer_seconds, peer_shown = self.time(peer_program, name)
        # Shorter runs measure only the interpreter's start.
        return [*cells, shown, peer_shown, self.against("time", seconds, str(peer_seconds) if peer_seconds > 0.1 else "-")]


def main() -> None:
    nzc = HERE.parent.parent / "build" / "nzc"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(INPUTS))
    parser.add_argument("--nzc", type=Path, default=nzc)
    parser.add_argument("--interpreter", default=f"{shlex.quote(str(nzc))} run", help="the command that is timed")
    parser.add_argument("--peer", type=Path, help="a folder with a peer's NAME.bf for each program that it can express")
    parser.add_argument("--contest", dest="with_option", action="append_const", const="--contest", default=[])
    parser.add_argument("--time-limit", type=float, default=40)
    parser.add_argument("--no-time", action="store_true")
    options = parser.parse_args()
    head = ["program", "compile, s", "bytes", "of Nazuki's", "steps", "of Nazuki's"]
    head += [] if options.no_time else ["time, s", "peer's, s", "of the peer's"]
    print("| " + " | ".join(head) + " |\n|---" + "|--:" * (len(head) - 1) + "|")
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(options, Path(folder))
        for name in options.names:
            print("| " + " | ".join(benchmark.row(name)) + " |", flush=True)
    means = [f"{what} 1/{statistics.geometric_mean(ratios):.1f}" for what, ratios in benchmark.ratios.items() if ratios]
    print("\nGeometric means:", ", ".join(means))


if __name__ == "__main__":
    main()
