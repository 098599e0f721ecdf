#!/usr/bin/env python3
"""Compares random programs between CPython, the IR before and after the passes, and every target.

A program that differs is cut down to the lines that matter, and printed.
"""
import argparse
import contextlib
import functools
import io
import multiprocessing
import subprocess
import sys
import tempfile
from pathlib import Path

from generator import Generator

WAYS: list[list[str]] = [["--no-passes"], [], ["--target=bf"], ["--target=bf", "--contest"], ["--target=whitespace"], ["--target=click4", "--console=port"]]


def run_in_python(source: str, given: str) -> str | None:
    """Nothing if the program fails, as one that has been cut down may."""
    output = io.StringIO()
    try:
        with contextlib.redirect_stdout(output):
            exec(source, {"input": lambda: given})
    except Exception:
        return None
    return output.getvalue()


def find_difference(nzc: Path, source: str, given: str, ways: list[list[str]]) -> list[str] | None:
    """The first way to run it that gives neither CPython's output nor an overflow after a part of that."""
    expected = run_in_python(source, given)
    if expected is None:
        return None
    with tempfile.NamedTemporaryFile("w", suffix=".nz") as file:
        print(source, file=file, flush=True)
        for way in ways:
            done = subprocess.run([nzc, "run", file.name, *way], input=given, capture_output=True, text=True, check=False)
            before, overflow, _ = done.stdout.partition("OverflowError\n")
            if done.returncode == 1 and ("does not fit" in done.stderr or "--target=click4 holds" in done.stderr):
                continue
            if not (expected.startswith(before.removesuffix("\n")) if overflow else before == expected and not done.returncode):
                return way
    return None


def reduce(nzc: Path, lines: list[str], given: str, way: list[str]) -> list[str]:
    for count in (8, 4, 3, 2, 1, 1):
        for start in reversed(range(len(lines))):
            fewer = lines[:start] + lines[start + count:]
            if find_difference(nzc, "\n".join(fewer), given, [way]) is not None:
                lines = fewer
    return lines


def try_seed(nzc: Path, seed: int) -> str:
    source, given = Generator(seed).program()
    way = find_difference(nzc, source, given, WAYS)
    if way is None:
        return ""
    return "\n".join([f"# seed {seed}, options {way}, input {given}", *reduce(nzc, source.splitlines(), given, way), ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nzc", type=Path, default=Path(__file__).resolve().parents[2] / "build" / "nzc")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    failures = 0
    with multiprocessing.Pool() as pool:
        for report in filter(None, pool.imap(functools.partial(try_seed, options.nzc), range(options.first, options.first + options.count))):
            print(report, flush=True)
            failures += 1
    print(f"{failures} of {options.count} programs differ")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
