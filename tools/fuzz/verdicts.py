"""Runs one program under CPython and under nzc, and says how the two compare."""
import contextlib
import io
import re
import signal
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

SECONDS_IN_PYTHON, SECONDS_IN_NZC = 1, 30
# It lies beside this file, where CPython finds it.
PACKAGE = "shelf"

AGREES = "agrees"  # The same output, and no error.
RAISES = "raises alike"  # The same output, and then an error in both.
STOPS = "stops early"  # An error that CPython does not raise there, after a part of its output.
REFUSED = "refused"
UNFIT = "unfit"  # Right on the IR, but too much for the target.
INVALID = "invalid"  # Of no use as a test, whatever nzc does.
DIFFERS = "differs"
KINDS = [AGREES, RAISES, STOPS, REFUSED, UNFIT, INVALID, DIFFERS]


@dataclass(frozen=True)
class Verdict:
    kind: str
    reason: str = ""


class TooSlow(BaseException):
    pass


def raise_too_slow(*_: object) -> None:
    raise TooSlow


def run_in_python(source: str, given: str) -> tuple[str, str]:
    """The output, and the name of any error. A process of its own would take longer than all the rest."""
    raw, output, error = io.BytesIO(given.encode()), io.StringIO(), ""
    sys.stdin = io.TextIOWrapper(io.BufferedReader(raw), newline="\n")  # type: ignore[arg-type]
    scope = {"__name__": "__main__", "open": lambda _: io.TextIOWrapper(io.BufferedReader(raw))}  # type: ignore[arg-type]
    for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]
    signal.signal(signal.SIGVTALRM, raise_too_slow)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_IN_PYTHON)
    try:
        with contextlib.redirect_stdout(output), warnings.catch_warnings(action="ignore"):
            exec(source, scope)
    except Exception as raised:
        error = type(raised).__name__
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return output.getvalue(), error


def compare_outputs(expected: str, expected_error: str, output: str, has_failed: bool) -> Verdict:
    if not has_failed:
        if expected_error:
            return Verdict(DIFFERS, f"CPython raises {expected_error}")
        return Verdict(AGREES) if output == expected else Verdict(DIFFERS, "the output is not CPython's")
    before, _, error = output.removesuffix("\n").rpartition("\n")
    # The error starts a line of its own, so the newline before it may not be the program's.
    if expected_error and expected in (before, before + "\n"):
        return Verdict(RAISES)
    return Verdict(STOPS, error) if expected.startswith(before) else Verdict(DIFFERS, f"the output before {error} is not CPython's")


def run_nzc(command: list[str | Path], given: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([*command, "-I", Path(__file__).parent], input=given.encode(), capture_output=True, timeout=SECONDS_IN_NZC, check=False)


def usable_options(nzc: Path, program: Path, given: str, options: list[str]) -> list[str]:
    """Without checks, only a program that would pass them has a right answer."""
    widths = [option for option in options if option.startswith("--int-bits")]
    if "--unchecked" in options and run_nzc([nzc, "run", program, "--no-passes", *widths], given).returncode:
        return [option for option in options if option != "--unchecked"]
    return options


def check(nzc: Path, program: Path, given: str, options: list[str], expected: tuple[str, str]) -> Verdict:
    printed = program.with_name("output")
    done = run_nzc([nzc, "check", program, "-o", printed, *options], given)
    output = printed.read_bytes().decode(errors="replace") if printed.exists() else None
    report = done.stdout.decode(errors="replace")
    if output is None and done.returncode == 1 and (refusal := re.search(rb"random.nz:\d+:\d+: error: (.*)", done.stderr)):
        return Verdict(REFUSED, refusal[1].decode())
    if output is None or done.returncode not in (0, 1):
        return Verdict(DIFFERS, "nzc fails")
    verdict = compare_outputs(*expected, output, "exit status 0" not in report)
    if verdict.kind == DIFFERS or done.returncode == 0 or "\nevery target " in report:
        return verdict
    if "optimised: the same" not in report:
        return Verdict(DIFFERS, "the passes change the output")
    if unfit := re.search(r"the program takes|far too much code|reads to the end|MemoryError", report):
        return Verdict(UNFIT, unfit[0])
    return Verdict(DIFFERS, "the target and the IR part")


def judge(nzc: Path, source: str, given: str, options: list[str], errors: set[str] | None = None) -> Verdict:
    """`errors` are the only ones that CPython may raise, so that cutting a program down does not drift to another fault."""
    try:
        expected = run_in_python(source, given)
    except TooSlow:
        return Verdict(INVALID, "it does not end")
    if expected[1] == "SyntaxError" or errors and expected[1] not in errors:
        return Verdict(INVALID, expected[1])
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "random.nz")
        program.write_text(source)
        try:
            return check(nzc, program, given, usable_options(nzc, program, given, options), expected)
        except subprocess.TimeoutExpired:
            return Verdict(DIFFERS, "nzc does not end")
