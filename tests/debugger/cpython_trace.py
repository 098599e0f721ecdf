"""Prints what `sys.settrace` sees of a program, in the form that trace.cpp has for the debugger.

    cpython_trace.py FILE MOST-LINES LINES-WITH-VALUES < input
"""
import array
import collections
import decimal
import fractions
import linecache
import os
import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any

DETAILED_FRAMES = 2
LONGEST_VALUE = 1000
LATER_INTERVAL = 97
# What has no value to show, such as a function. compare.py takes all that is in angle brackets for the same.
OPAQUE = "<>"
PLAIN = (int, float, complex, str, bytes, bytearray, bool, range, type(None), type(NotImplemented), array.array,
         decimal.Decimal, fractions.Fraction)
VIEWS = tuple(type(view) for table in ({0: 0}, collections.OrderedDict({0: 0}))
              for view in (table.keys(), table.values(), table.items()))
CONTAINERS = (collections.Counter, collections.OrderedDict, collections.defaultdict, collections.deque, dict, list,
              tuple, set, frozenset)


class TooLong(Exception):
    pass


class Printer:
    """`repr`, but for what docs/ide.md says of objects and sets. It runs none of the program's code."""

    def __init__(self, user_modules: set[str]) -> None:
        self.user_modules = user_modules
        self.open: set[int] = set()
        self.count = 0

    def text(self, value: Any) -> str:
        self.count += 1
        if self.count > LONGEST_VALUE or len(self.open) > 100:
            raise TooLong
        if type(value) in PLAIN:
            return repr(value)
        if id(value) in self.open:
            return "[...]" if type(value) is list else "{...}" if type(value) is dict else "..."
        if type(value) is not tuple:
            self.open.add(id(value))
        is_users = type(value).__module__ in self.user_modules
        text = self.users_object(value) if is_users else self.built_in(value, type(value))
        self.open.discard(id(value))
        return text

    def join(self, values: Iterable[Any]) -> str:
        return ", ".join(self.text(value) for value in values)

    def entries(self, pairs: Iterable[tuple[Any, Any]]) -> str:
        return "{" + ", ".join(f"{self.text(key)}: {self.text(value)}" for key, value in pairs) + "}"

    def members(self, value: Any, kind: Any) -> str:
        def rank(text: str) -> tuple[bool, int, bytes]:
            is_word = text.lstrip("-").isdigit() and -2**63 <= int(text) < 2**63
            return is_word, int(text) if is_word else 0, text.encode()

        inside = ", ".join(sorted((self.text(member) for member in kind.__iter__(value)), key=rank))
        return f"{kind.__name__}()" if not inside else f"{{{inside}}}" if kind is set else f"frozenset({{{inside}}})"

    def built_in(self, value: Any, kind: Any) -> str:
        if kind is list:
            return f"[{self.join(list.__iter__(value))}]"
        if kind is tuple:
            return f"({self.join(tuple.__iter__(value))}{',' * (tuple.__len__(value) == 1)})"
        if kind is dict:
            return self.entries(dict.items(value))
        if kind in (set, frozenset):
            return self.members(value, kind)
        if kind is collections.deque:
            limit = "" if value.maxlen is None else f", maxlen={value.maxlen}"
            return f"deque([{self.join(kind.__iter__(value))}]{limit})"
        if kind is collections.defaultdict:
            return f"defaultdict({self.text(value.default_factory)}, {self.entries(dict.items(value))})"
        if kind is collections.OrderedDict:
            return f"OrderedDict([{self.join(kind.items(value))}])" if dict.__len__(value) else "OrderedDict()"
        if kind is collections.Counter:
            return f"Counter({self.entries(kind.most_common(value)) if dict.__len__(value) else ''})"
        if kind in VIEWS:
            return f"{kind.__name__}([{self.join(value)}])"
        if kind is slice:
            return f"slice({self.join((value.start, value.stop, value.step))})"
        return f"{kind.__name__}({self.join(value.args)})" if issubclass(kind, BaseException) else OPAQUE

    def users_object(self, value: Any) -> str:
        kind = type(value)
        base = next((base for base in CONTAINERS if issubclass(kind, base)), None)
        attributes = dict(object.__getattribute__(value, "__dict__")) if kind.__dictoffset__ else {}
        for each in kind.__mro__:
            for name, member in vars(each).items():
                if type(member).__name__ == "member_descriptor" and each.__module__ in self.user_modules:
                    try:
                        attributes[name] = member.__get__(value)
                    except AttributeError:
                        pass
        parts = []
        if issubclass(kind, BaseException):
            parts = [self.text(argument) for argument in value.args]
        elif base is tuple and hasattr(kind, "_fields"):
            parts = [f"{name}={self.text(item)}" for name, item in zip(kind._fields, tuple.__iter__(value))]
        elif base:
            parts = [self.built_in(value, base)]
        parts += [f"{name}={self.text(attributes[name])}" for name in sorted(attributes)]
        return f"{kind.__name__}({', '.join(parts)})"


def is_being_freed(generator: FrameType) -> bool:
    """CPython closes a generator that it frees, which tries the `except` clauses around its `yield`. nz does not."""
    frame = generator.f_back
    while frame and ".close(" not in linecache.getline(frame.f_code.co_filename, frame.f_lineno):
        frame = frame.f_back
    return frame is None


class Tracer:
    def __init__(self, path: str, most_lines: int, lines_with_values: int) -> None:
        self.folder = os.path.dirname(path) + os.sep
        self.most_lines = most_lines
        self.lines_with_values = lines_with_values
        self.user_modules = {"__main__"}
        self.count = 0
        self.report = open(os.dup(1), "w", encoding="utf-8", errors="replace")

    def is_users(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(self.folder)

    def value(self, value: Any) -> str:
        try:
            return Printer(self.user_modules).text(value)
        except (TooLong, RecursionError, ValueError):
            return "…"

    def print_stack(self, innermost: FrameType) -> None:
        frames = []
        frame: FrameType | None = innermost
        while frame:
            frames += [frame] if self.is_users(frame) else []
            frame = frame.f_back
        has_values = self.count < self.lines_with_values or self.count % LATER_INTERVAL == 0
        for depth, frame in enumerate(frames):
            code = frame.f_code
            print("@", os.path.basename(code.co_filename), frame.f_lineno, code.co_name, file=self.report)
            if has_values and (depth < DETAILED_FRAMES or frame is frames[-1]):
                for name, value in list(frame.f_locals.items()):
                    print(f"{name}={self.value(value)}", file=self.report)
        print(file=self.report)

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self.is_users(frame):
            return None
        self.user_modules.add(frame.f_globals["__name__"])
        if event == "exception" and argument[0] is GeneratorExit and is_being_freed(frame):
            frame.f_trace_lines = False
        if event == "line":
            self.print_stack(frame)
            self.count += 1
        if self.count == self.most_lines:
            self.finish(0)
        return self

    def finish(self, status: int) -> None:
        self.report.flush()
        os._exit(status)


def main() -> None:
    """Exits with 1 if the program ends in an error, or with 2 if that is a `RecursionError`."""
    path = os.path.abspath(sys.argv[1])
    tracer = Tracer(path, int(sys.argv[2]), int(sys.argv[3]))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.argv = [path]
    sys.path[0] = os.path.dirname(path)
    sys.dont_write_bytecode = True
    with open(path, encoding="utf-8") as file:
        code = compile(file.read(), path, "exec")
    status = 0
    sys.settrace(tracer)
    try:
        exec(code, {"__name__": "__main__"})
    except SystemExit:
        pass
    except RecursionError:
        status = 2
    except BaseException:
        status = 1
    sys.settrace(None)
    tracer.finish(status)


if __name__ == "__main__":
    main()
