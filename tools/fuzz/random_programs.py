#!/usr/bin/env python3
"""Compares random programs between CPython, the IR before and after the passes, and one target each.

A program that differs is cut down to what matters, and printed.
"""
import argparse
import functools
import multiprocessing
import random
import resource
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from generator import Generator, Program
from reducer import reduce
from verdicts import AGREES, DIFFERS, KINDS, RAISES, Verdict, judge, run_in_python

UNBOUNDED = None
# Each has its weight, and the widths of integer to pick from.
TARGETS: list[tuple[int, str, list[int | None]]] = [
    (20, "--target=bf", [32, 32, 32, 16, 64, UNBOUNDED]),
    (18, "--target=bf --contest", [UNBOUNDED, UNBOUNDED, UNBOUNDED, 64, 64, 32, 16]),
    (4, "--target=bf --contest --orders", [64, UNBOUNDED]),
    (8, "--target=bf --tokens", [32, 16, 64, UNBOUNDED]),
    (4, "--target=bf --smallest", [32, 64]),
    (4, "--target=bf --max-tape=60000", [32, 16, 64]),
    (30, "--target=whitespace", [32, 16, 64]),
    (8, "--target=whitespace --contest", [64, UNBOUNDED, UNBOUNDED]),
    (15, "--target=click4 --console=port", [32, 32, 32, 16, 16, 64]),
]
SWITCHES = {"--no-shortcuts": 0.25, "--unchecked": 0.12}
MOST_BYTES = 4 << 30
# A feature of which fewer programs run to CPython's end tests too little, once there are enough of them to tell.
LEAST_SHARE_COMPARED, FEWEST_TO_TELL = 0.5, 50


@dataclass(frozen=True)
class Trial:
    labels: list[str]
    verdict: Verdict


def case_for(seed: int) -> tuple[Program, list[str]]:
    chance = random.Random(f"options {seed}")
    _, target, widths = chance.choices(TARGETS, [weight for weight, _, _ in TARGETS])[0]
    bits = chance.choice(widths)
    switches = [switch for switch, share in SWITCHES.items() if chance.random() < share]
    return Generator(seed, bits, "click4" in target).program(), [*target.split(), f"--int-bits={bits or 'unbounded'}", *switches]


def describe(seed: int, source: str, given: str, options: list[str]) -> str:
    return f"# seed {seed}: {' '.join(options)}, input {given!r}\n{source.rstrip()}\n"


def try_seed(nzc: Path, shown: list[str], seed: int) -> Trial:
    program, options = case_for(seed)
    verdict = judge(nzc, program.source, program.given, options)
    if verdict.kind in shown:
        error = run_in_python(program.source, program.given)[1]

        def is_alike(source: str) -> bool:
            return judge(nzc, source, program.given, options, {"", error}) == verdict

        print(f"# {verdict.kind}: {verdict.reason}\n" + describe(seed, reduce(program.source, is_alike), program.given, options), flush=True)
    return Trial([*program.features, *(option for option in options if option != "--console=port")], verdict)


def summarize(trials: list[Trial]) -> bool:
    """Prints the counts, and says whether all is well."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for trial in trials:
        for label in [*trial.labels, "total"]:
            counts[label][trial.verdict.kind] += 1
    print(f"{'':20}" + "".join(f"{kind:>13}" for kind in KINDS))
    for label in sorted(counts, key=lambda label: (label == "total", label.startswith("-"), label)):
        print(f"{label:20}" + "".join(f"{counts[label][kind]:13}" for kind in KINDS))
    for verdict, count in Counter(trial.verdict for trial in trials if trial.verdict.reason).most_common(12):
        print(f"{count:7} {verdict.kind}: {verdict.reason}")
    idle = [label for label, count in counts.items() if not label.startswith("-") and count.total() >= FEWEST_TO_TELL
            and count[AGREES] + count[RAISES] < LEAST_SHARE_COMPARED * count.total()]
    if idle:
        print("too few programs were compared for:", ", ".join(idle))
    print(f"{counts['total'][DIFFERS]} of {len(trials)} programs differ")
    return not idle and not counts["total"][DIFFERS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nzc", type=Path, default=Path(__file__).resolve().parents[2] / "build" / "nzc")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs", type=int, help="processes to use; one for each core by default")
    parser.add_argument("--show", nargs="*", choices=KINDS, default=[DIFFERS], help="the verdicts to cut down and print")
    parser.add_argument("--print", action="store_true", help="print the programs, and run nothing")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    if arguments.print:
        for seed in seeds:
            program, options = case_for(seed)
            print(describe(seed, program.source, program.given, options))
        return
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    with multiprocessing.Pool(arguments.jobs) as pool:
        trials = list(pool.imap_unordered(functools.partial(try_seed, arguments.nzc, arguments.show), seeds))
    sys.exit(not summarize(trials))


if __name__ == "__main__":
    main()
