#!/usr/bin/env python3
"""Runs games under CPython with click4.py and as cartridges, with the same keys in each update, and compares the screen
at every frame, the sounds, what they print and how they end. Options that it does not know go to nzc."""
from __future__ import annotations

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

ROOT = Path(__file__).resolve().parents[2]
VERDICTS = ["agrees", "raises alike", "stops early", "refused", "invalid", "differs"]
# What the compiler refuses, and CPython finds only as it runs.
MISTAKES = ("SyntaxError", "IndentationError", "NameError", "UnboundLocalError", "TypeError", "AttributeError")
LIMITS = ("OverflowError", "MemoryError", "RecursionError")


@dataclass
class Update:
    screen: list[str]
    sounds: list[int]
    ending: str  # `frame`, or how the game stopped


@dataclass
class Run:
    updates: list[Update]
    output: str
    errors: str


@dataclass
class Verdict:
    name: str  # One of VERDICTS.
    detail: str

    def is_good(self) -> bool:
        return self.name in ("agrees", "raises alike")


def random_keys(seed: int, updates: int) -> str:
    """Mostly single keys with pauses between, as a person plays."""
    choices = random.Random(seed)
    names = ["up", "right", "down", "left"]
    steps = []
    while updates > 0:
        count = min(choices.choice([1, 1, 2, 3, 5, 9]), updates)
        steps.append("+".join(choices.sample(names, choices.choice([0, 0, 1, 1, 1, 2])) or ["none"]) + f":{count}")
        updates -= count
    return " ".join(steps)


def read_trace(trace: str) -> Iterator[Update]:
    screen, sounds = ["0" * 64] * 64, []
    for line in trace.splitlines():
        match line.split():
            case ["play", note]:
                sounds.append(int(note))
            case ["row", y, pixels]:
                screen[int(y)] = pixels
            case _:
                yield Update(screen.copy(), sounds, line)
                sounds = []


def record(command: Sequence[str | Path], keys: str, seconds: float) -> Run:
    """There are no updates if it wrote no trace."""
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace")
        try:
            done = subprocess.run([*command, "--keys", keys, "--trace", trace], stdin=subprocess.DEVNULL,
                                  capture_output=True, text=True, errors="replace", timeout=seconds)
        except subprocess.TimeoutExpired:
            return Run([], "", "it did not end")
        return Run(list(read_trace(trace.read_text())) if trace.exists() else [], done.stdout, done.stderr)


def describe_screens(expected: list[str], actual: list[str]) -> str:
    wrong = [(x, y) for y in range(64) for x in range(64) if expected[y][x] != actual[y][x]]
    x, y = wrong[0]
    return (f"{len(wrong)} pixels differ, the first at ({x}, {y})\n"
            f"  CPython    {expected[y]}\n  cartridge  {actual[y]}\n             {' ' * x}^")


def errors_named(ending: str) -> list[str]:
    """A cartridge may know only that it is one of several."""
    return [error.split(":")[0] for error in ending.removeprefix("error ").split(" or ")] if ending.startswith("error ") else []


def compare_updates(expected: Update, actual: Update) -> Verdict | None:
    wanted, raised = errors_named(expected.ending), errors_named(actual.ending)
    endings = f"`{expected.ending}` under CPython, `{actual.ending}` in the cartridge"
    if not set(wanted) & set(raised):
        if set(raised) & set(LIMITS):
            return Verdict("stops early", endings)
        if expected.ending != actual.ending:
            return Verdict("differs", endings)
    if expected.sounds != actual.sounds:
        return Verdict("differs", f"CPython plays {expected.sounds}, the cartridge {actual.sounds}")
    return None if expected.screen == actual.screen else Verdict("differs", describe_screens(expected.screen, actual.screen))


def line_of_error(game: Path, run: Run) -> str:
    lines = re.findall(rf'File "[^"]*{re.escape(game.name)}", line (\d+)', run.errors)
    return str(lines[-1]) if lines else "none"


def compare(game: Path, keys: str, nzc: Path, options: Sequence[str] = (), seconds: float = 120) -> Verdict:
    expected = record([sys.executable, "-S", ROOT / "tools/python/click4.py", game], keys, seconds)
    if not expected.updates or expected.updates[-1].ending.removeprefix("error ") in MISTAKES:
        return Verdict("invalid", expected.errors.strip())
    actual = record([nzc, "run", game, "--target=click4", "--stats", *options], keys, seconds)
    if not actual.updates:
        return Verdict("refused" if ": error: " in actual.errors else "differs", actual.errors.strip())
    for number, (wanted, got) in enumerate(zip(expected.updates, actual.updates), 1):
        if verdict := compare_updates(wanted, got):
            return Verdict(verdict.name, f"in update {number}, {verdict.detail}")
    for wanted_line, got_line in itertools.zip_longest(expected.output.splitlines(), actual.output.splitlines()):
        if wanted_line != got_line:
            return Verdict("differs", f"CPython prints {wanted_line!r}, the cartridge {got_line!r}")
    figures = "; ".join(re.findall(r"^(?:size|late updates|longest update): .*", actual.errors, re.MULTILINE))
    if not errors_named(expected.updates[-1].ending):
        return Verdict("agrees", f"{len(actual.updates)} updates; {figures}")
    line, given = line_of_error(game, expected), line_of_error(game, actual)
    if line != given:
        return Verdict("differs", f"the error is on line {line}, and nzc says {given}")
    return Verdict("raises alike", f"{expected.updates[-1].ending} on line {line} in update {len(actual.updates)}; {figures}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("games", nargs="+", type=Path)
    parser.add_argument("--nzc", type=Path, default=ROOT / "build/nzc")
    parser.add_argument("--keys", help="a script, as for nzc run; otherwise the keys are random")
    parser.add_argument("--seed", type=int, default=1, help="of the random keys")
    parser.add_argument("--updates", type=int, default=1000, help="of the random keys")
    arguments, options = parser.parse_known_args()
    keys = arguments.keys or random_keys(arguments.seed, arguments.updates)
    all_good = True
    for game in arguments.games:
        verdict = compare(game, keys, arguments.nzc, options)
        print(f"{game}: {verdict.name}: {verdict.detail}", flush=True)
        all_good &= verdict.is_good()
    return 0 if all_good else 1


if __name__ == "__main__":
    sys.exit(main())
