"""Finds people's solutions in clones of their repositories, and keeps those that CPython runs safely and gets right."""
import ast
import re
import subprocess
import sys
from pathlib import Path

HARMLESS_MODULES = set(
    "__future__ array bisect collections copy dataclasses datetime decimal fractions functools heapq io itertools "
    "math operator pprint queue random re statistics string sys textwrap time typing".split()
)
PROBLEM_IN_PATH = re.compile(r"abc_?(\d{3})[/_-]([a-d])(?:[/_.]|$)", re.I)


def git(repository: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=False).stdout.decode(errors="replace")


def find(repository: Path) -> dict[str, str]:
    """The path of one solution for each problem."""
    found = {}
    for path in git(repository, "ls-tree", "-rz", "--name-only", "HEAD").split("\0"):
        if path.endswith(".py") and (match := PROBLEM_IN_PATH.search(path)):
            found[f"abc{match[1]}_{match[2].lower()}"] = path
    return found


def is_harmless(source: str) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return False
    imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imported += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return set(imported) <= HARMLESS_MODULES and not re.search(r"__import__|\bopen\((?!0\))", source)


def passes_samples(source: str, statements: Path, problem: str) -> bool:
    statement = git(statements, "show", f"HEAD:data/statement/{problem}/en.md").replace("\r", "")
    inputs, outputs = (re.findall(rf"```{kind}\d+\n(.*?)```", statement, re.S) for kind in ("input", "output"))
    command = ["prlimit", "--as=1000000000", sys.executable, "-S", "-c", source]

    def passes(given: str, expected: str) -> bool:
        done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=2, check=False)
        return done.returncode == 0 and done.stdout.split() == expected.split()

    try:
        return bool(inputs) and all(map(passes, inputs, outputs))
    except (subprocess.TimeoutExpired, UnicodeError, OSError):
        return False
