"""Random games, in plain integers and lists. Each update ends by drawing all that the game keeps."""
from __future__ import annotations

import itertools
import random
from dataclasses import dataclass, replace
from typing import Callable

from game_values import Expressions, Function, Scope, Table, Value, literal

UPDATES = 40
FEATURES = ["tables", "strings", "boards", "lists", "objects", "functions", "drawing", "texts", "sound", "memory", "tiles"]
# Statements draw above the rows that show the state, and numbers have the last rows to themselves.
FIRST_STATE_ROW, NUMBER_ROW = 40, 58
LONGEST_LIST = 5

Lines = list[str]
Statement = Callable[[Scope, int], Lines]

PRELUDE = """from click4 import *


def show(x, y, value):
    fill(x, y, 1, 1, value & 15)
    fill(x + 1, y, 1, 1, value >> 4 & 15)
    fill(x + 2, y, 1, 1, value >> 8 & 15)
    fill(x + 3, y, 1, 1, value >> 12 & 15)

""".splitlines()


def block(head: str, body: Lines) -> Lines:
    return [head + ":", *("    " + line for line in body or ["pass"])]


@dataclass(frozen=True)
class Crowd:
    """A list whose length changes. An item is an integer, a tuple of two or an object with the fields `a` and `b`."""
    name: str
    kind: str  # int, tuple or the class
    bounds: list[tuple[int, int]]

    def parts(self, item: str) -> list[Value]:
        texts = [item] if self.kind == "int" else [f"{item}_a", f"{item}_b"] if self.kind == "tuple" else [f"{item}.a", f"{item}.b"]
        return [Value(text, *bounds) for text, bounds in zip(texts, self.bounds)]

    def target(self, item: str) -> str:
        return f"{item}_a, {item}_b" if self.kind == "tuple" else item


class GameGenerator:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(f"game {seed}")
        self.values = Expressions(self.chance, self.chance.choice([0, 0, 0, 0, 0.15]))
        self.features = sorted(self.chance.sample(FEATURES, self.chance.randint(1, 4)))
        self.numbers = itertools.count()
        self.scope = Scope()
        self.definitions: Lines = []  # Constants, classes and functions.
        self.start: Lines = []
        self.each_update: Lines = []
        self.views: Lines = []
        self.rows_of_state = itertools.cycle(range(FIRST_STATE_ROW + 2, NUMBER_ROW))
        self.statements: list[Statement] = [self.assign, self.assign, self.step]
        self.globals: list[str] = []

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def source(self) -> str:
        self.add_variables()
        # Functions come last, so that they can use everything else.
        for feature in sorted(self.features, key=lambda feature: feature == "functions"):
            getattr(self, f"add_{feature}")()
        ticks = self.name("ticks")
        self.start.append(f"{ticks} = 0")
        update = self.body(self.scope.inner(Value(ticks, 0, UPDATES)), 2, self.chance.randint(3, 6))
        loop = block("while True", [*self.each_update, *update, *self.views, f"{ticks} += 1", "frame()"])
        if "functions" not in self.features and self.chance.random() < 0.4:
            return "\n".join([*PRELUDE, *self.definitions, *block("def main()", self.start + loop), "main()", ""])
        return "\n".join([*PRELUDE, *self.definitions, *self.start, *loop, ""])

    # Statements that every game has.

    def body(self, scope: Scope, depth: int, count: int = 0) -> Lines:
        choices: list[Statement] = [self.assign, self.step] if depth < 0 else self.statements
        if depth > 0:
            choices = [*choices, self.branch, self.branch, self.guard, self.count, self.drain]
        choices = self.chance.choices(choices, k=count or self.chance.randint(1, 2))
        return [line for statement in choices for line in statement(scope, depth - 1)]

    def store(self, scope: Scope, target: Value) -> Lines:
        return [f"{target.text} = {self.values.between(scope, target.low, target.high).text}"]

    def assign(self, scope: Scope, depth: int) -> Lines:
        a, b = self.chance.choice(scope.variables), self.chance.choice(scope.variables)
        if self.chance.random() < 0.1:
            return [f"{a.text}, {b.text} = {self.values.fit(b, a.low, a.high).text}, {self.values.fit(a, b.low, b.high).text}"]
        return self.store(scope, a)

    def step(self, scope: Scope, depth: int) -> Lines:
        """It stays within its bounds only because of a test."""
        target = self.chance.choice(scope.variables)
        name, low, high = target.text, target.low, target.high
        amount = self.chance.randint(1, min(high - low, 9))
        return self.chance.choice([
            block(f"if {name} <= {high - amount}", [f"{name} += {amount}"]),
            block(f"if {name} - {amount} >= {low}", [f"{name} -= {amount}"]),
            [f"{name} += {amount}", *block(f"if {name} > {high}", [f"{name} = {low}"])],
            [f"{name} -= 1", *block(f"if {name} == {low - 1}", [f"{name} = {high}"])],
            [f"{name} = min({name} + {amount}, {high})"]])

    def branch(self, scope: Scope, depth: int) -> Lines:
        lines = block(f"if {self.values.condition(scope)}", self.body(scope, depth))
        if self.chance.random() < 0.2:
            lines += block(f"elif {self.values.condition(scope)}", self.body(scope, depth))
        return lines + (block("else", self.body(scope, depth)) if self.chance.random() < 0.4 else [])

    def guard(self, scope: Scope, depth: int) -> Lines:
        name, value = self.name("near"), self.values.any(scope)
        low, high = self.chance.choice([0, 0, -4, 2]), self.chance.choice([3, 7, 16, 63, 200])
        test = self.chance.choice([f"{low} <= {name} <= {high}", f"not ({name} < {low} or {name} >= {high + 1})"])
        return [f"{name} = {value.text}", *block(f"if {test}", self.body(scope.inner(Value(name, low, high)), depth))]

    def loop_body(self, scope: Scope, depth: int) -> Lines:
        leaves = self.chance.random() < 0.3
        jump = block(f"if {self.values.condition(scope, 0)}", [self.chance.choice(["break", "continue"])]) if leaves else []
        return jump + self.body(scope, depth)

    def count(self, scope: Scope, depth: int) -> Lines:
        name, end = self.name("i"), self.values.between(scope, -1, 5, 1).text
        arguments = self.chance.choice([str(self.chance.randint(1, 5)), end, f"-2, {end}", f"{end}, -2, -1", f"1, {end}, 2"])
        return block(f"for {name} in range({arguments})", self.loop_body(scope.inner(Value(name, -2, 5)), depth))

    def drain(self, scope: Scope, depth: int) -> Lines:
        name = self.name("left")
        change = self.chance.choice(["//= 3", ">>= 2", "-= 13"])
        return [f"{name} = {self.values.between(scope, -5, 60).text}",
                *block(f"while {name} > 0", [f"{name} {change}", *self.loop_body(scope.inner(Value(name, -12, 60)), depth)])]

    def add_variables(self) -> None:
        for slot in range(self.chance.randint(2, 5)):
            variable = Value(self.name("v"), *self.values.bounds())
            self.scope.variables.append(variable)
            self.globals.append(variable.text)
            self.start.append(f"{variable.text} = {self.chance.randint(variable.low, variable.high)}")
            self.views.append(f"show({5 * slot}, {FIRST_STATE_ROW}, {variable.text})")
        # No test bounds a score: only the length of the run does.
        score, gain = self.name("score"), self.values.between(self.scope, self.chance.choice([0, -20]), 50)
        self.start.append(f"{score} = 0")
        self.each_update.append(f"{score} += {gain.text}")
        self.views.append(f"show(0, {FIRST_STATE_ROW + 1}, {score})")
        self.scope.constants.append(Value(score, min(gain.low, 0) * UPDATES, max(gain.high, 0) * UPDATES))

    # Features. Each adds what it needs, and statements that use it.

    def display(self, table: Table, brackets: list[str]) -> str:
        if not table.sizes:
            return str(self.chance.randint(table.items.low, table.items.high))
        items = ", ".join(self.display(table.row(""), brackets[1:]) for _ in range(table.sizes[0]))
        return brackets[0].format(items)

    def walk(self, scope: Scope, depth: int, table: Table) -> Lines:
        name, position = self.name("each"), self.name("i")
        inner = scope.inner(replace(table.items, text=name)) if len(table.sizes) == 1 else scope.inner()
        head = f"for {name} in {self.chance.choice(['{}', '{}', 'reversed({})']).format(table.items.text)}"
        if self.chance.random() < 0.3:
            head, inner = f"for {position}, {name} in enumerate({table.items.text})", inner.inner(Value(position, 0, table.sizes[0] - 1))
        elif table.sizes[1:] == (2,):
            parts = [replace(table.items, text=f"{name}_{part}") for part in "xy"]
            return block(f"for {name}_x, {name}_y in {table.items.text}", self.loop_body(scope.inner(*parts), depth))
        if len(table.sizes) == 1:
            return block(head, self.loop_body(inner, depth))
        return block(head, self.walk(inner, depth, table.row(name)))

    def add_tables(self) -> None:
        for _ in range(self.chance.randint(1, 2)):
            sizes = self.chance.choice([(5,), (17,), (4, 2), (3, 5), (3, 4, 2)])
            table = Table(Value(self.name("TABLE"), *self.values.bounds()), sizes, True)
            self.definitions.append(f"{table.items.text} = {self.display(table, self.chance.choices(['[{}]', '({})'], k=3))}")
            self.scope.tables.append(table)

        def walk_part(scope: Scope, depth: int) -> Lines:
            if len(table.sizes) == 1:
                return self.walk(scope, depth, table)
            row = table.row(self.name("row"))
            return [f"{row.items.text} = {table.items.text}[{self.values.index(scope, table.sizes[0])}]", *self.walk(scope, depth, row)]

        self.add_statements(walk_part)

    def add_strings(self) -> None:
        name = self.name("LEVEL")
        rows = ["".join(self.chance.choices("# .@", k=self.chance.randint(1, 6))) for _ in range(3)]
        self.definitions.append(f"{name} = {rows}")

        def read(scope: Scope, depth: int) -> Lines:
            row, x, character = self.name("row"), self.name("x"), self.name("c")
            inner = scope.inner(Value(x, 0, 5), Value(f"ord({character})", 32, 64), Value(f"len({row})", 1, 6))
            inner.conditions += [f"({character} == '#')", f"({character} != ' ')", f"({character} in '.@')"] * 3
            return [f"{row} = {name}[{self.values.index(scope, 3)}]",
                    *block(f"for {x}, {character} in enumerate({row})",
                           block(f"if {self.chance.choice(inner.conditions)}", self.body(inner, depth)))]

        self.scope.conditions.append(f"({name}[random() % 3][{self.chance.choice([0, -1])}] == '#')")
        self.add_statements(read)

    def add_boards(self) -> None:
        rows, columns = self.chance.randint(2, 4), self.chance.randint(2, 5)
        board = Table(Value(self.name("board"), *self.values.bounds()), (rows, columns), False)
        line = Table(Value(self.name("cells"), *self.values.bounds()), (self.chance.randint(2, 12),), False)
        name, blank = board.items.text, max(board.items.low, 0)
        self.start += [f"{name} = [[{blank}] * {columns} for _ in range({rows})]",
                       f"{line.items.text} = {self.chance.choice([self.display(line, ['[{}]']), f'[{line.items.high}] * {line.sizes[0]}'])}"]
        self.scope.tables += [board, line]
        first_row = next(self.rows_of_state)
        self.views += block(f"for y in range({rows})", block(f"for x in range({columns})", [f"show(4 * x + 20 * (y & 1), {first_row} + y // 2, {name}[y][x])"]))
        next(self.rows_of_state)
        self.views += block(f"for x, value in enumerate({line.items.text})", [f"show(4 * x, {next(self.rows_of_state)}, value)"])

        def change(scope: Scope, depth: int) -> Lines:
            return self.store(scope, self.values.element(scope, self.chance.choice([board, line])))

        def scroll(scope: Scope, depth: int) -> Lines:
            y, x = self.name("y"), self.name("x")
            return self.chance.choice([
                block(f"for {y} in range({rows - 1}, 0, -1)", block(f"for {x} in range({columns})", [f"{name}[{y}][{x}] = {name}[{y} - 1][{x}]"])),
                [f"{name}[0], {name}[-1] = {name}[-1], {name}[0]"],
                [f"del {name}[{self.values.between(scope, 0, rows - 1).text}]", f"{name}.insert(0, [{blank}] * {columns})"]])

        self.add_statements(change, change, scroll, lambda scope, depth: self.walk(scope, depth, self.chance.choice([board, line])))

    def new_item(self, scope: Scope, crowd: Crowd) -> str:
        parts = ", ".join(self.values.between(scope, *bounds, 1).text for bounds in crowd.bounds)
        return parts if crowd.kind == "int" else f"({parts})" if crowd.kind == "tuple" else f"{crowd.kind}({parts})"

    def add_crowd(self, crowd: Crowd) -> None:
        """Its length changes only at the start of an update, so never within a loop over it."""
        name, scope = crowd.name, self.scope
        inner = scope.inner(*crowd.parts("it"))
        self.start.append(f"{name} = [{', '.join(self.new_item(Scope(), crowd) for _ in range(self.chance.randint(0, 2)))}]")
        additions = [f"{name}.append({{}})", f"{name}.append({{}})", f"{name}.insert(0, {{}})", f"{name} = [{{}}] + {name}"]
        self.each_update += block(f"if len({name}) < {LONGEST_LIST} and {self.chance.choice(['random() & 3', self.values.condition(scope)])}",
                                  [self.chance.choice(additions).format(self.new_item(scope, crowd))])
        kept = self.chance.choice([self.new_item(inner, crowd), f"({crowd.target('it')})"])
        removals = [block(f"if {name} and {self.values.condition(scope)}", [self.chance.choice([
                        f"{name}.pop()", f"{name}.pop(0)", f"del {name}[random() % len({name})]", f"{name} = {name}[:-1]", f"{name}.clear()"])]),
                    [f"{name} = [{kept} for {crowd.target('it')} in {name} if {self.values.condition(inner)} or random() & 1]"]]
        self.each_update += [line for removal in self.chance.sample(removals, self.chance.randint(1, 2)) for line in removal]
        row = next(self.rows_of_state)
        self.views += [f"show(60, {row}, len({name}))", *block(f"for x, ({crowd.target('shown')}) in enumerate({name})", [
            f"show(8 * x + {4 * index}, {row}, {part.text})" for index, part in enumerate(crowd.parts("shown"))])]
        scope.constants.append(Value(f"len({name})", 0, LONGEST_LIST))
        if crowd.kind in ("int", "tuple"):
            scope.conditions.append(f"({self.new_item(Scope(), crowd)} in {name})")

        def visit(scope: Scope, depth: int) -> Lines:
            item = self.name("it")
            inner = scope.inner(*crowd.parts(item))
            call = []
            if crowd.kind not in ("int", "tuple"):
                inner.variables += crowd.parts(item) * 2
                call = [f"{item}.move({self.values.between(scope, -9, 9, 1).text})"]
            return block(f"for {crowd.target(item)} in {name}", call + self.loop_body(inner, depth))

        self.add_statements(visit)

    def add_lists(self) -> None:
        kind = self.chance.choice(["int", "tuple"])
        self.add_crowd(Crowd(self.name("items"), kind, [self.values.bounds() for _ in range(1 + (kind == "tuple"))]))

    def add_objects(self) -> None:
        crowd = Crowd(self.name("things"), self.name("Thing"), [self.values.bounds(), self.values.bounds()])
        own = Scope([Value("amount", -9, 9)] * 2, crowd.parts("self"))
        measure = self.values.any(Scope(crowd.parts("self")))
        self.definitions += block(f"class {crowd.kind}", [
            *block("def __init__(self, a, b)", ["self.a = a", "self.b = b"]),
            *block("def move(self, amount)", self.assign(own, 0) + self.step(own, 0)),
            *block("def measure(self)", [f"return {measure.text}"])])
        lone = self.name("hero")
        self.start.append(f"{lone} = {self.new_item(Scope(), crowd)}")
        self.scope.variables += crowd.parts(lone)
        self.scope.functions.append(Function(replace(measure, text=f"{lone}.measure"), []))
        self.views += [f"show({30 + 5 * index}, {FIRST_STATE_ROW}, {part.text})" for index, part in enumerate(crowd.parts(lone))]
        self.add_statements(lambda scope, depth: [f"{lone}.move({self.values.between(scope, -9, 9, 1).text})"])
        if self.chance.random() < 0.6:
            self.add_crowd(crowd)

    def add_functions(self) -> None:
        for _ in range(self.chance.randint(1, 3)):
            result = Value(self.name("f"), *self.values.bounds())
            first, second = (Value(self.name("p"), *self.values.bounds()) for _ in range(2))
            scope = self.scope.inner(first)
            scope.variables += [second] * 2
            low, high = sorted(self.chance.randint(first.low, first.high) for _ in range(2))
            early = self.values.between(scope, result.low, result.high, 1).text
            scope = scope.inner(Value(first.text, low, high))
            self.definitions += block(f"def {result.text}({first.text}, {second.text})", [
                f"global {', '.join(self.globals)}",
                *block(f"if {first.text} < {low} or {first.text} > {high}", [f"return {early}"]),
                *self.body(scope, 1), f"return {self.values.between(scope, result.low, result.high).text}"])
            self.scope.functions.append(Function(result, [first, second]))
        self.add_statements(lambda scope, depth: [self.values.call(scope, 1).text])

    def new_sprite(self, width: int, height: int) -> str:
        return "sprite('" + " ".join("".join(self.chance.choices(".123456789abcdef", k=width)) for _ in range(height)) + "')"

    def arguments(self, scope: Scope, *bounds: tuple[int, int]) -> str:
        """Some are constants, which the compiler treats apart."""
        return ", ".join((literal(self.chance.randint(*each)) if self.chance.random() < 0.35
                          else self.values.between(scope, *each, 1)).text for each in bounds)

    def add_drawing(self) -> None:
        name = self.name("SPRITES")
        self.definitions.append(f"{name} = [{', '.join(self.new_sprite(self.chance.randint(1, 7), self.chance.randint(1, 4)) for _ in range(3))}]")

        def draw(scope: Scope, depth: int) -> Lines:
            picture = f"{name}[{self.values.index(scope, 3, 0)}]"
            return [self.chance.choice([
                f"draw({picture}, {self.arguments(scope, (0, 63), (0, 34))})",
                f"draw_clipped({picture}, {self.arguments(scope, (-9, 70), (-6, 34))})",
                f"fill({self.arguments(scope, (0, 30), (0, 19), (0, 33), (0, 20), (0, 15))})",
                f"fill({self.arguments(scope, (0, 47), (0, 30), (1, 16), (1, 8), (0, 15))})",
                f"fill_clipped({self.arguments(scope, (-20, 70), (-9, 19), (-2, 30), (-2, 20), (0, 15))})"])]

        self.each_update += block("if keys() == Key.DOWN", [f"clear({self.arguments(self.scope, (0, 15))})"])
        self.add_statements(draw, draw, draw)

    def add_texts(self) -> None:
        name = self.name("WORDS")
        self.definitions.append(f"{name} = {self.chance.sample(['GO', 'a-z', 'X', '', 'WON!', 'LOST 1', 'GO ON'], 3)}")

        def write(scope: Scope, depth: int) -> Lines:
            words = self.chance.choice([f"{name}[{self.values.index(scope, 3)}]", "'HI'", f"'ON' if {self.values.condition(scope)} else 'OFF'"])
            return [f"text({self.arguments(scope, (0, 39), (0, 34))}, {words}, 7)"]

        def count(scope: Scope, depth: int) -> Lines:
            value = self.values.between(scope, 0, self.chance.choice([9, 99, 255, 999, 30000])).text
            return [f"number({self.chance.choice(['0', '22', '44', '(keys() & 1) * 22'])}, {NUMBER_ROW}, {value})"]

        self.add_statements(write, count, count)

    def add_sound(self) -> None:
        if self.chance.random() < 0.6:
            self.start.append(f"tune({self.chance.choices(range(16), k=2)}, {self.chance.random() < 0.5})")
        self.scope.constants.append(Value("pressed()", 0, 15))
        self.add_statements(lambda scope, depth: block("if pressed()", [f"play({self.arguments(scope, (0, 15))})"]))

    def add_memory(self) -> None:
        row = self.chance.randint(80, 127)
        self.start += block("for x in range(8)", [f"poke(x, {row}, x)"])
        self.scope.constants += [Value(f"peek(keys() & 7, {row})", 0, 15), Value(f"peek(3, {row})", 0, 15)]
        self.add_statements(lambda scope, depth: [f"poke({self.arguments(scope, (0, 7), (row, row), (0, 15))})"])

    def add_tiles(self) -> None:
        name = self.name("room")
        self.start += [f"{name} = TileMap([{', '.join(self.new_sprite(3, 2) for _ in range(3))}], 4, 3, 5, 7)",
                       self.chance.choice([f"{name}.draw()", f"{name}.load(['.# #', '#.'], ' .#')"])]
        self.scope.constants.append(Value(f"{name}[keys() & 3, 1]", 0, 2))
        self.add_statements(lambda scope, depth: [f"{name}[{self.arguments(scope, (0, 3), (0, 2))}] = {self.arguments(scope, (0, 2))}"])

    def add_statements(self, *statements: Statement) -> None:
        """A feature is used at least once in every update."""
        self.statements += statements
        self.each_update += self.chance.choice(statements)(self.scope, 0)
