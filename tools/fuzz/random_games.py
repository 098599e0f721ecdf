#!/usr/bin/env python3
"""Compares random games between CPython with click4.py and the console. They may be too large for a cartridge.

A game that differs is cut down to what matters, and printed. Options that it does not know go to nzc.
"""
import argparse
import functools
import multiprocessing
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from compare_game import ROOT, VERDICTS, Verdict, compare, random_keys
from game_generator import UPDATES, GameGenerator
from reducer import reduce

# Of the games that must run to CPython's end.
LEAST_SHARE_COMPARED = 0.5
# Cutting a game down can leave a loop that never ends.
SECONDS_OF_REDUCED = 5


def judge(nzc: Path, options: list[str], source: str, keys: str, seconds: float = 120) -> Verdict:
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder, "game.nz")
        game.write_text(source)
        verdict = compare(game, keys, nzc, options, seconds)
    return Verdict(verdict.name, verdict.detail.replace(folder + "/", ""))


def gist(verdict: Verdict) -> str:
    """What stays the same while a game is cut down."""
    message = verdict.detail.partition("\n")[0].rpartition("error: ")[2]
    return f"{verdict.name}: {re.sub(r'-?[0-9]+', 'N', re.sub(r'^in update [0-9]+, ', '', message))}"


def try_seed(nzc: Path, options: list[str], shown: list[str], seed: int) -> tuple[list[str], Verdict]:
    generator, keys = GameGenerator(seed), random_keys(seed, UPDATES)
    source = generator.source()
    verdict = judge(nzc, options, source, keys)
    if verdict.name in shown:
        source = reduce(source, lambda less: gist(judge(nzc, options, less, keys, SECONDS_OF_REDUCED)) == gist(verdict))
        comments = f'seed {seed}, --keys "{keys}"\n{verdict.name}: {judge(nzc, options, source, keys).detail}'
        print("".join(f"# {line}\n" for line in comments.splitlines()) + source + "\n", flush=True)
    return generator.features, verdict


def summarize(seeds: range, trials: list[tuple[list[str], Verdict]]) -> bool:
    """Prints the counts, and says whether all is well."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    troubles: dict[str, list[int]] = defaultdict(list)
    for seed, (features, verdict) in zip(seeds, trials):
        for label in [*features, "total"]:
            counts[label][verdict.name] += 1
        if not verdict.is_good():
            troubles[gist(verdict)].append(seed)
    print(f"{'':12}" + "".join(f"{name:>13}" for name in VERDICTS))
    for label in sorted(counts, key=lambda label: (label == "total", label)):
        print(f"{label:12}" + "".join(f"{counts[label][name]:13}" for name in VERDICTS))
    for trouble, found in troubles.items():
        print(f"{len(found):7} {trouble} (seeds {', '.join(map(str, found[:5]))})")
    compared = sum(verdict.is_good() for _, verdict in trials)
    print(f"{counts['total']['differs']} of {len(trials)} games differ; {compared} were compared to the end")
    return not counts["total"]["differs"] and compared >= LEAST_SHARE_COMPARED * len(trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--nzc", type=Path, default=ROOT / "build/nzc")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--jobs", type=int, help="processes to use; one for each core by default")
    parser.add_argument("--show", nargs="*", choices=VERDICTS, default=["differs"], help="the verdicts to cut down and print")
    parser.add_argument("--print", action="store_true", help="print the games, and run nothing")
    arguments, options = parser.parse_known_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    if arguments.print:
        for seed in seeds:
            print(f'# seed {seed}, --keys "{random_keys(seed, UPDATES)}"\n{GameGenerator(seed).source()}')
        return
    with multiprocessing.Pool(arguments.jobs) as pool:
        trials = pool.map(functools.partial(try_seed, arguments.nzc, options, arguments.show), seeds, chunksize=1)
    sys.exit(not summarize(seeds, trials))


if __name__ == "__main__":
    main()
