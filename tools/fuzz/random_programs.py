#!/usr/bin/env python3
"""Compares random programs between CPython, the IR before and after the passes, and every target.

A program that differs is cut down to what matters, and printed.
"""
import argparse
import contextlib
import functools
import io
import multiprocessing
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from generator import Generator
from reducer import reduce

# Every program takes the first options, and one in ten the second too.
OPTIONS = [["--console=port"], ["--target=bf", "--contest"]]


def run_in_python(source: str, given: str) -> str | None:
    """Nothing if the program fails, as one that has been cut down may."""
    output = io.StringIO()
    try:
        with contextlib.redirect_stdout(output):
            exec(source, {"input": lambda: given})
    except Exception:
        return None
    return output.getvalue()


def compare(nzc: Path, source: str, given: str, options: list[str]) -> Counter[str]:
    """Counts each way that gives CPython's output, or an overflow after a part of that, and the others as "differ"."""
    expected = run_in_python(source, given)
    if expected is None:
        return Counter()
    with tempfile.TemporaryDirectory() as folder:
        program, output = Path(folder, "random.nz"), Path(folder, "output")
        program.write_text(source)
        done = subprocess.run([nzc, "check", program, "-o", output, *options], input=given, capture_output=True, text=True, check=False)
        if "does not fit" in done.stderr:
            return Counter()
        before, overflow, _ = (output.read_text() if output.exists() else "").partition("OverflowError\n")
    if done.stderr or done.returncode < 0 or not (expected.startswith(before.removesuffix("\n")) if overflow else before == expected):
        return Counter(differ=1, refused=bool(done.stderr))
    verdicts = [(way, verdict) for way, verdict in re.findall(r"^(\w+): (.*)", done.stdout, re.MULTILINE) if way != "note"]
    return Counter(way if way == "ir" or verdict == "the same" else "differ" for way, verdict in verdicts if "click4 holds" not in verdict)


def still_differs(nzc: Path, given: str, options: list[str], refused: int, source: str) -> bool:
    ways = compare(nzc, source, given, options)
    return ways["differ"] > 0 and ways["refused"] == refused


def try_seed(nzc: Path, seed: int) -> Counter[str]:
    source, given = Generator(seed).program()
    total: Counter[str] = Counter()
    for options in OPTIONS[:1 if seed % 10 else 2]:
        ways = compare(nzc, source, given, options)
        if ways["differ"]:
            smaller = reduce(source, functools.partial(still_differs, nzc, given, options, ways["refused"]))
            print(f"# seed {seed}, options {options}, input {given}{smaller}", flush=True)
            return Counter(differ=1)
        total += Counter(contest=ways["bf"]) if "--contest" in options else ways
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nzc", type=Path, default=Path(__file__).resolve().parents[2] / "build" / "nzc")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs", type=int, help="processes to use; one for each core by default")
    options = parser.parse_args()
    with multiprocessing.Pool(options.jobs) as pool:
        seeds = range(options.first, options.first + options.count)
        total = sum(pool.imap(functools.partial(try_seed, options.nzc), seeds), Counter[str]())
    print(f"{total['differ']} of {options.count} programs differ")
    print("agreed on:", ", ".join(f"{way} {count}" for way, count in total.items() if way != "differ"))
    sys.exit(total["differ"] > 0)


if __name__ == "__main__":
    main()
