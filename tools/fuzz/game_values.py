"""Integer expressions for random games. Each comes with bounds, so that no value, even on the way, leaves 16 bits."""
from __future__ import annotations

import operator
import random
from dataclasses import dataclass, field, replace
from typing import Callable

LARGEST = 32767


@dataclass(frozen=True)
class Value:
    text: str
    low: int
    high: int

    def within(self, low: int, high: int) -> bool:
        return low <= self.low and self.high <= high


@dataclass(frozen=True)
class Table:
    """A list or tuple with a size for each level. One of a single level holds integers."""
    items: Value  # Its name, and the bounds of its integers.
    sizes: tuple[int, ...]
    is_constant: bool

    def row(self, name: str) -> Table:
        return Table(replace(self.items, text=name), self.sizes[1:], self.is_constant)


@dataclass(frozen=True)
class Function:
    result: Value  # Its name, and the bounds of what it returns.
    parameters: list[Value]


@dataclass
class Scope:
    constants: list[Value] = field(default_factory=list)  # What may only be read.
    variables: list[Value] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)

    def inner(self, *constants: Value) -> Scope:
        """What is new is listed more than once, so that it gets used."""
        return Scope([*self.constants, *constants * 3], [*self.variables], [*self.tables], [*self.functions], [*self.conditions])


def literal(number: int) -> Value:
    return Value(f"({number})" if number < 0 else str(number), number, number)


def plus(text: str, number: int) -> str:
    return f"({text} {'+' if number > 0 else '-'} {abs(number)})" if number else text


def bounds_at_corners(operation: Callable[[int, int], int], a: Value, b: Value) -> tuple[int, int]:
    results = [operation(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    return min(results), max(results)


class Expressions:
    def __init__(self, chance: random.Random, risk: float) -> None:
        self.chance = chance
        self.risk = risk  # That an index or a divisor is left unguarded.

    def bounds(self) -> tuple[int, int]:
        """Often at the edge of a number of nibbles."""
        high = self.chance.choice([1, 3, 7, 9, 15, 16, 17, 40, 63, 100, 127, 128, 255, 256, 300, 2047, 4096, 9000])
        return self.chance.choice([0, 0, 0, 0, 1, -1, -high, -high - 1, -8, -9, -129]), high + (high == 1)

    def between(self, scope: Scope, low: int, high: int, depth: int = 2) -> Value:
        return self.fit(self.any(scope, depth), low, high)

    def fit(self, value: Value, low: int, high: int) -> Value:
        count = high - low + 1
        if value.within(low, high):
            return value
        if value.low == value.high:
            return literal(value.low % count + low)
        ways = [plus(f"({value.text} % {count})", low)] * 2 + [f"max({low}, min({value.text}, {high}))"]
        if count > 1:
            ways.append(plus(f"({value.text} & {2 ** (count.bit_length() - 1) - 1})", low))
        return Value(self.chance.choice(ways), low, high)

    def any(self, scope: Scope, depth: int = 2) -> Value:
        if depth <= 0 or self.chance.random() < 0.15:
            return self.leaf(scope)
        form = self.chance.choices(
            [self.arithmetic, self.division, self.shift, self.bits, self.extreme, self.unary, self.choice, self.item,
             self.call, self.summary], [9, 4, 2, 2, 2, 2, 2, 4, 3, 1])[0]
        value = form(scope, depth - 1)
        return value if value.within(-LARGEST, LARGEST) else self.leaf(scope)

    def leaf(self, scope: Scope) -> Value:
        named = scope.constants + scope.variables
        if named and self.chance.random() < 0.65:
            return self.chance.choice(named)
        return self.chance.choice([literal(self.chance.randint(*self.bounds())), literal(self.chance.randint(-3, 12)),
                                   Value("random()", 0, 255), Value("keys()", 0, 15)])

    def arithmetic(self, scope: Scope, depth: int) -> Value:
        symbol, operation = self.chance.choice([("+", operator.add), ("-", operator.sub)] * 2 + [("*", operator.mul)])
        a, b = self.any(scope, depth), self.any(scope, depth)
        if symbol == "*":
            b = self.fit(b, self.chance.choice([0, -9]), 20)
        return Value(f"({a.text} {symbol} {b.text})", *bounds_at_corners(operation, a, b))

    def division(self, scope: Scope, depth: int) -> Value:
        a = self.any(scope, depth)
        b = self.chance.choice([literal(self.chance.choice([2, 3, 4, 5, 6, 7, 8, 10, 15, 16, 60, 100, -2, -3]))] * 3
                               + [self.between(scope, 1, 20, depth), self.between(scope, -9, -1, depth)])
        if self.chance.random() < self.risk:
            return Value(f"({a.text} % {self.between(scope, 0, 15, depth).text})", 0, 14)
        if self.chance.random() < 0.5:
            return Value(f"({a.text} // {b.text})", *bounds_at_corners(operator.floordiv, a, b))
        return Value(f"({a.text} % {b.text})", min(b.low + 1, 0), max(b.high - 1, 0))

    def shift(self, scope: Scope, depth: int) -> Value:
        symbol, operation = self.chance.choice([("<<", operator.lshift), (">>", operator.rshift)])
        a = self.any(scope, depth)
        b = literal(self.chance.randint(1, 8)) if self.chance.random() < 0.75 else self.between(scope, 0, 5, 0)
        return Value(f"({a.text} {symbol} {b.text})", *bounds_at_corners(operation, a, b))

    def bits(self, scope: Scope, depth: int) -> Value:
        a, b = self.any(scope, depth), self.any(scope, depth)
        limit = 1 << max(bound.bit_length() for bound in (a.low, a.high, b.low, b.high))
        return Value(f"({a.text} {self.chance.choice('&|^')} {b.text})", -limit if min(a.low, b.low) < 0 else 0, limit - 1)

    def extreme(self, scope: Scope, depth: int) -> Value:
        a, b = self.any(scope, depth), self.any(scope, depth)
        if self.chance.random() < 0.5:
            return Value(f"min({a.text}, {b.text})", min(a.low, b.low), min(a.high, b.high))
        return Value(f"max({a.text}, {b.text})", max(a.low, b.low), max(a.high, b.high))

    def unary(self, scope: Scope, depth: int) -> Value:
        a = self.any(scope, depth)
        return self.chance.choice([Value(f"abs({a.text})", 0, max(-a.low, a.high)), Value(f"(-{a.text})", -a.high, -a.low),
                                   Value(f"(~{a.text})", ~a.high, ~a.low), Value(f"int({self.condition(scope, 0)} != 0)", 0, 1)])

    def choice(self, scope: Scope, depth: int) -> Value:
        a, b = self.any(scope, depth), self.any(scope, depth)
        return Value(f"({a.text} if {self.condition(scope, depth)} else {b.text})", min(a.low, b.low), max(a.high, b.high))

    def index(self, scope: Scope, size: int, depth: int = 1) -> str:
        low = -size if self.chance.random() < 0.15 else 0
        return self.between(scope, low, size - 1 + (self.chance.random() < self.risk), depth).text

    def element(self, scope: Scope, table: Table, depth: int = 1) -> Value:
        return replace(table.items, text=table.items.text + "".join(f"[{self.index(scope, size, depth)}]" for size in table.sizes))

    def item(self, scope: Scope, depth: int) -> Value:
        return self.element(scope, self.chance.choice(scope.tables), depth) if scope.tables else self.leaf(scope)

    def call(self, scope: Scope, depth: int) -> Value:
        if not scope.functions:
            return self.leaf(scope)
        function = self.chance.choice(scope.functions)
        arguments = [self.between(scope, each.low, each.high, depth).text for each in function.parameters]
        return replace(function.result, text=f"{function.result.text}({', '.join(arguments)})")

    def summary(self, scope: Scope, depth: int) -> Value:
        if not scope.tables:
            return self.leaf(scope)
        table = self.chance.choice(scope.tables)
        row = table.items.text + "".join(f"[{self.index(scope, size, 0)}]" for size in table.sizes[:-1])
        low, high, size = table.items.low, table.items.high, table.sizes[-1]
        test = self.condition(scope.inner(Value("each", low, high)), 0)
        return self.chance.choice([
            Value(f"sum({row})", min(low, 0) * size, max(high, 0) * size), Value(f"len({row})", size, size),
            Value(f"{self.chance.choice(['min', 'max'])}({row})", low, high),
            Value(f"sum(1 for each in {row} if {test})", 0, size),
            Value(f"int({self.chance.choice(['all', 'any'])}({test} for each in {row}))", 0, 1),
            Value(f"int({self.leaf(scope).text} in {row})", 0, 1)])

    def condition(self, scope: Scope, depth: int = 1) -> str:
        roll = self.chance.random()
        if roll < 0.2 and depth:
            return f"({self.condition(scope, depth - 1)} {self.chance.choice(['and', 'or', 'and not'])} {self.condition(scope, 0)})"
        if roll < 0.35:
            return f"(keys() & Key.{self.chance.choice(['UP', 'RIGHT', 'DOWN', 'LEFT'])})"
        if roll < 0.45 and scope.conditions:
            return self.chance.choice(scope.conditions)
        a = self.any(scope, depth)
        b = self.any(scope, depth) if roll < 0.7 else literal(self.chance.randint(a.low, a.high))
        if roll > 0.92:
            return f"({b.text} <= {a.text} < {self.chance.randint(b.low, a.high) + 1})"
        return f"({a.text} {self.chance.choice(['<', '<', '<=', '>', '>', '>=', '==', '!='])} {b.text})"
