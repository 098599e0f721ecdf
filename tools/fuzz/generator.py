"""Small random programs that each take one or two features. The same seed gives the same program."""
import random
import re
import textwrap
from dataclasses import dataclass

from forms import CHILD_METHODS, CORE, DEFINITIONS, FEATURES, LEAVES, METHODS, OPTIONAL_METHODS, WEIGHTS, Forms
from reading import reading_statements

READING = "input"
# Forms of these kinds are whole statements or targets, and take no brackets.
BARE_KINDS = "!BDVWU"
# Around the edges of a word, of the integers that need no handle, and of their limbs.
LARGE_CONSTANTS = [2**60, 2**61 - 1, 2**62, 63 << 56, (126 << 56) - 1, 126 << 56, 2**63 - 1, 2**63, 2**64, 2**72 - 1, 2**96,
                   10**18, 10**19, 10**30]
SHOWN_AT_END = ["xs", "ys", "s", "t", "d", "dq", "us", "vs", "ps", "grid", "p", "q"]


@dataclass(frozen=True)
class Program:
    source: str
    given: str
    features: list[str]


def indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def names(name: str, text: str) -> bool:
    return re.search(rf"""(?<![\w.%]){name}\b(?!")""", text) is not None


class Generator:
    def __init__(self, seed: int, int_bits: int | None, is_small: bool) -> None:
        """No `int_bits` stands for unbounded integers."""
        self.random = random.Random(seed)
        kinds = [*FEATURES, READING]
        weights = [2 if kind == READING else WEIGHTS.get(kind, 1) for kind in kinds]
        self.features = sorted({*self.random.choices(kinds, weights, k=1 if is_small else self.random.choice([1, 1, 1, 1, 2]))})
        self.featured: Forms = {}
        for feature in self.features:
            for kind, forms in FEATURES.get(feature, {}).items():
                self.featured[kind] = self.featured.get(kind, []) + forms
        self.constants: list[int] = [*range(20), 31, 64, 100]
        self.statements_left = 0 if not self.featured else 1 if is_small else 2
        if "garbage" in self.features:
            self.statements_left = len(self.features)
        if self.features == ["arithmetic"]:
            self.statements_left = 8
            bits = int_bits or 64
            self.constants += [255, 256, int(2 ** (bits / 2 - 0.5)), 2 ** (bits // 2) - 1, 2 ** (bits - 2), 2 ** (bits - 1) - 1]
        if int_bits is None:
            self.constants += LARGE_CONSTANTS + [self.random.getrandbits(bits) for bits in (59, 63, 64, 90, 200)]

    def constant(self) -> int:
        return self.random.choice(self.constants) * self.random.choice([1, 1, -1])

    def fill(self, form: str, depth: int) -> str:
        return re.sub(r"\$(.)", lambda hole: self.part(hole[1], depth), form)

    def part(self, kind: str, depth: int) -> str:
        choices = self.featured.get(kind, [])
        if not choices or kind in CORE and self.random.random() < 0.3:
            choices = CORE.get(kind, [])
        if kind == "S":
            text = str(self.random.randint(-3, 9))
        elif kind in LEAVES and (not choices or depth <= 0 or self.random.random() < 0.35):
            is_constant = kind == "N" and self.random.random() < 0.25
            text = str(self.constant()) if is_constant else self.random.choice(LEAVES[kind])
        else:
            text = self.fill(self.random.choice(choices), depth - 1)
        return text if kind in BARE_KINDS or text.isalnum() else f"({text})"

    def statement(self, depth: int, is_in_loop: bool) -> str:
        luck = self.random.random()
        if depth and luck < 0.08:
            return self.fill("if $C:\n", 2) + f"{self.block(depth - 1, is_in_loop)}\nelse:\n{self.block(0, is_in_loop)}"
        if depth and luck < 0.16:
            return self.fill("for $V in range($N % 4):\n", 1) + self.block(depth - 1, True)
        if depth and luck < 0.19:
            return self.fill(f"n{depth} = 3\nwhile n{depth} and $C:\n    n{depth} -= 1\n", 1) + self.block(depth - 1, True)
        if is_in_loop and luck > 0.9:
            return self.fill("if $C: ", 1) + self.random.choice(["break", "continue"])
        self.statements_left -= 1
        return self.part("!", 3)

    def block(self, depth: int, is_in_loop: bool) -> str:
        count = self.random.randint(1, 2) if self.statements_left > 1 else 1
        return indented("\n".join(self.statement(depth, is_in_loop) for _ in range(count)))

    def classes(self, body: str) -> str:
        def some(methods: list[str]) -> list[str]:
            return [method for method in methods if self.random.random() < 0.3]

        own = [method for pattern, method in METHODS.items() if re.search(pattern, body) or self.random.random() < 0.3]
        return "\n".join(["class Thing:", *map(indented, own + some(OPTIONAL_METHODS)),
                          "class Child(Thing):", *map(indented, some(CHILD_METHODS) or ["pass"]),
                          "p, q = Thing(a), Thing(b)"])

    def program(self) -> Program:
        if READING in self.features:
            forms, given = reading_statements(self.random)
            start = f"a, b, c = {self.constant()}, {self.constant()}, {self.constant()}"
            statements = [self.fill(form, 1) for form in forms]
        else:
            given = f"{self.constant()} {self.constant()} {self.constant()}\n"
            start, statements = "a, b, c = map(int, input().split())", []
        nesting = 0 if "garbage" in self.features else 2
        while self.statements_left > 0:
            statements.append(self.statement(nesting, False))
        body = "\n".join(statements)
        ending = f"print({', '.join(['a, b, c', *(name for name in SHOWN_AT_END if names(name, body))])})"
        if self.random.random() < 0.25:
            # `c` stays global, as `bump` changes it.
            shared = ", ".join(name for name in ["a", "b", "c", "other", *SHOWN_AT_END] if name == "c" or names(name, body))
            body = f"def main():\n    global {shared}\n{indented(body)}\nmain()"
        if "classes" in self.features:
            body = self.classes(body) + "\n" + body
        if "random" in self.features:
            body = "random.seed(a)\n" + body
        for name, definition in reversed(DEFINITIONS.items()):
            if names(name, body):
                body = definition + "\n" + body
        return Program(f"{start}\n{body}\n{ending}\n", given, self.features)
