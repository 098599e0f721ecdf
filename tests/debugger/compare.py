#!/usr/bin/env python3
"""Steps through each whole program in the debugger, for each target, and compares with `sys.settrace`.

At every line the stacks must have the same files, lines and functions, and the same variables with the same values.
"""
import argparse
import importlib
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TARGETS = ["bf", "whitespace", "click4"]
MOST_LINES = 3000
LINES_WITH_VALUES = 500
OWN_ANSWERS = "# differs from CPython"
OPAQUE = "<>"
# Variables that nz has in another form, by the file and the function.
OWN_FORMS = {
    ("deepcopy_method.nz", "__deepcopy__"): {"memo"},  # It can only be passed on.
    ("dataclass.nz", "Job"): {"name", "tags"},  # The compiler reads `field(...)`, and makes no object of it.
    ("named.nz", "Edge"): {"to"},  # The same for the default of a named tuple.
}
# The debugger needs no room in a cartridge, but it has the library that a cartridge has.
PAST_LIMITS_OF_CLICK4 = {"sort_asks_as_cpython.nz"}  # It sorts more than 63 items with its own comparison.
# How cpython_trace.py exits.
FAILED, TOO_DEEP = 1, 2


@dataclass
class Frame:
    place: str
    variables: dict[str, str]


Stack = list[Frame]


def parse(trace: str) -> list[Stack]:
    stacks = []
    for block in trace.split("\n\n")[:-1]:
        stack: Stack = []
        for line in block.split("\n"):
            if line.startswith("@ "):
                stack.append(Frame(line[2:], {}))
            else:
                name, _, value = line.partition("=")
                stack[-1].variables[name] = value
        stacks.append(stack)
    return stacks


def inputs_of(source: str) -> list[str]:
    runs = source.split("# run\n")[1:] or [""]
    return ["".join(line[4:] + "\n" for line in run.splitlines() if line.startswith("# <")) for run in runs]


def integers_of(path: Path, source: str) -> str:
    stated = re.search(r"# options: --int-bits=(\w+)", source)
    return stated[1] if stated else "64" if "contest" in str(path.relative_to(ROOT)) else "32"


def star_imports_of(source: str) -> set[str]:
    """The debugger lists such a name only if the program assigns it."""
    modules = re.findall(r"^from ([\w.]+) import \*", source, re.MULTILINE)
    return {name for module in modules if module in sys.stdlib_module_names
            for name in dir(importlib.import_module(module))}


def is_comparable(source: str) -> bool:
    """With no seed, CPython has other random numbers in each run."""
    return OWN_ANSWERS not in source and not (re.search(r"^(from|import) random", source, re.MULTILINE)
                                              and not re.search(r"seed\(|Random\(\d", source))


def is_same_value(expected: str, shown: str) -> bool:
    if expected == shown or expected == "…":
        return True
    pattern = re.sub(r"<[^<>]*>", OPAQUE, shown.replace("<message not kept>", "\0").removesuffix("…"))
    pattern = ".*".join(re.escape(piece) for piece in pattern.split("\0")) + (".*" if shown.endswith("…") else "")
    return re.fullmatch(pattern, re.sub(r"<[^<>]*>", OPAQUE, expected)) is not None


def difference_of_stacks(expected: Stack, shown: Stack, unlisted: set[str]) -> str | None:
    if [frame.place for frame in expected] != [frame.place for frame in shown]:
        return f"CPython is at {[frame.place for frame in expected[:3]]}, nzc at {[frame.place for frame in shown[:3]]}"
    for wanted, frame in zip(expected, shown):
        file, _, function = frame.place.split()
        names = (wanted.variables.keys() | frame.variables.keys()) - OWN_FORMS.get((file, function), set())
        for name in sorted(names):
            value, own = wanted.variables.get(name), frame.variables.get(name)
            is_pythons_own = name.startswith(".") or (name.startswith("__") and name.endswith("__"))
            if own is None and (value == OPAQUE or is_pythons_own or name in unlisted):
                continue
            if value is None or own is None or not is_same_value(value, own):
                return f"in {frame.place}, {name} is {value} in CPython and {own} in nzc"
    return None


def difference_of_traces(expected: list[Stack], shown: list[Stack], ending: int, unlisted: set[str]) -> str | None:
    for count, (wanted, stack) in enumerate(zip(expected, shown)):
        if difference := difference_of_stacks(wanted, stack, unlisted):
            return f"{difference}, after {[before[0].place for before in shown[max(count - 3, 0):count]]}"
    # The debugger stops at an error that no handler takes, where CPython first tries each `except` on its way out.
    stops_sooner = ending == FAILED and 0 < len(shown) < len(expected)
    goes_deeper = ending == TOO_DEEP and len(shown) > len(expected)
    if len(shown) != len(expected) and not stops_sooner and not goes_deeper:
        return f"CPython runs {len(expected)} lines, and nzc {len(shown)}"
    return None


def run(command: list[str], given: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=given, capture_output=True, encoding="utf-8", errors="replace", check=False,
                          timeout=300)


def compare(path: Path, tracer: str, targets: list[str]) -> tuple[int, list[str]]:
    """Gives how many lines were compared, and the differences."""
    source = path.read_text()
    limits = [str(MOST_LINES), str(LINES_WITH_VALUES)]
    integers = integers_of(path, source)
    count, differences = 0, []
    for given in inputs_of(source):
        reference = run([sys.executable, str(HERE / "cpython_trace.py"), str(path), *limits], given)
        expected = parse(reference.stdout)
        agreed = None
        for target in targets:
            if target == "click4" and (integers == "unbounded" or path.name in PAST_LIMITS_OF_CLICK4):
                continue
            done = run([tracer, str(path), target, integers, *limits], given)
            difference = f"nzc fails: {done.stderr}" if done.returncode else None
            if not difference and done.stdout != agreed:
                difference = difference_of_traces(expected, parse(done.stdout), reference.returncode,
                                                  star_imports_of(source))
            if difference:
                differences.append(f"{path.relative_to(ROOT)} on {target}: {difference}")
                break
            agreed = done.stdout
            count += len(expected)
    return count, differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trace", required=True, help="the path of nzc_trace")
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    parser.add_argument("programs", nargs="*", type=Path)
    arguments = parser.parse_args()
    patterns = ["tests/programs/*/*.nz", "tests/debugger/programs/*.nz", "examples/contest/*.py"]
    paths = [path.resolve() for path in arguments.programs] or [
        path for pattern in patterns for path in sorted(ROOT.glob(pattern)) if is_comparable(path.read_text())]
    lines = failures = 0
    for path in paths:
        count, differences = compare(path, arguments.trace, arguments.targets)
        lines += count
        failures += bool(differences)
        for difference in differences[:1]:
            print(difference, flush=True)
    print(f"{len(paths) - failures} of {len(paths)} programs agree, at {lines} lines")
    return int(failures > 0 or not lines)


if __name__ == "__main__":
    sys.exit(main())
