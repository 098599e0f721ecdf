#!/usr/bin/env python3
"""Writes CPython's output into the whole-program tests and the examples, or with --check compares it.

A program ends with its runs. Each is a `# run` line, `# < ` lines of input and `# > ` lines of output.
An exception's name counts as the last line of output, as it does in nz.
"""
import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUN = "# run\n"
# What CPython calls these differently, or cannot do at all.
ERROR_NAMES = {"UnboundLocalError": "NameError"}
OWN_ANSWERS = "# differs from CPython"


def cpython_output(path: Path, given: str) -> str:
    done = subprocess.run([sys.executable, path], input=given, capture_output=True, text=True, check=False)
    if "Traceback" not in done.stderr:
        return done.stdout
    name = done.stderr.splitlines()[-1].split(":")[0]
    return done.stdout + ERROR_NAMES.get(name, name) + "\n"


def with_expectations(path: Path) -> str:
    program, *runs = path.read_text().split(RUN)
    text = program.rstrip("\n") + "\n\n"
    for run in runs or [""]:
        given = "".join(line[4:] + "\n" for line in run.splitlines() if line.startswith("# <"))
        text += RUN
        for mark, lines in ("<", given), (">", cpython_output(path, given)):
            text += "".join(f"# {mark} {line}\n" if line else f"# {mark}\n" for line in lines.split("\n")[:-1])
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    stale = []
    for path in sorted([*ROOT.glob("tests/programs/*/*.nz"), *ROOT.glob("examples/contest/*.py")]):
        old = path.read_text()
        if OWN_ANSWERS not in old and (new := with_expectations(path)) != old:
            stale.append(path)
            if not check:
                path.write_text(new)
    for path in stale:
        print("differs from CPython:" if check else "updated:", path.relative_to(ROOT))
    return int(check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
