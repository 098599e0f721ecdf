"""Random ways to read input, and untidy input for them."""
import random

# Each has its setup, the expressions that read one line, and those that give all the rest as an object to read from.
SOURCES: list[tuple[str, list[str], list[str]]] = [
    ("", ["input()"], []),
    ("", ["input()", "sys.stdin.readline()"], ["sys.stdin"]),
    ("input = sys.stdin.readline", ["input()"], ["sys.stdin"]),
    ("def ask():\n    return sys.stdin.readline().rstrip()", ["ask()"], ["sys.stdin"]),
    ("", ["sys.stdin.buffer.readline()"], ["sys.stdin.buffer"]),
    ("readline = sys.stdin.buffer.readline", ["readline()"], ["sys.stdin.buffer"]),
    ("file = open(0)", ["file.readline()"], ["file"]),
    ("", [], ["open(0)"]),
    ("lines = iter(sys.stdin)", ["next(lines)"], []),
]

# `@` reads a line. Each statement has the least and the most numbers that it wants on each line that it reads.
LINE_STATEMENTS = [
    ("$V = int(@)", [(1, 1)]),
    ("print(int(@) - int(@))", [(1, 1), (1, 1)]),
    ("$V, $V = map(int, @.split())", [(2, 2)]),
    ("$V, $V = [int(x) for x in @.split()]", [(2, 2)]),
    ("$V, *rest = map(int, @.split())\nprint(rest)", [(1, 4)]),
    ("print(list(map(int, @.split())))", [(0, 5)]),
    ("print([int(x) - $N for x in @.split()])", [(0, 5)]),
    ("print(sum(map(int, @.split())), $N)", [(0, 5)]),
    ("print(len(range(*map(int, @.split()))))", [(1, 2)]),
    ("print([tuple(map(int, @.split())) for _ in range(2)])", [(0, 3), (0, 3)]),
    ("lazy = map(int, @.split())\n$V = int(@)\nprint(next(lazy), list(lazy))", [(1, 3), (1, 1)]),
    ("for x in map(int, @.split()):\n    print(x)\n    if $C: break", [(0, 4)]),
    ("for x in map(int, @.split()):\n    print(x, int(@))", [(2, 2), (1, 1), (1, 1)]),
    ("print(any(int(x) > 3 for x in @.split()))", [(1, 4)]),
    ("print(*zip(map(int, @.split()), map(int, @.split())))", [(1, 3), (1, 3)]),
    ("print([@])", [(0, 3)]),
    ("print(list(map(int, @[:-1].split())))", [(0, 3)]),
    ("print(list(map(int, @.split(' '))))", [(1, 3)]),
    ("print(list(map(int, @.strip().split(' '))))", [(1, 3)]),
    ("words = @.split()\nprint(words[0] == '7', words[0] != 'x', int(words[1]))", [(2, 2)]),
    ("print(len(@), @.split())", [(0, 3), (0, 3)]),
    ("print(list(@.strip()))", [(0, 2)]),
    ("@", [(0, 3)]),
]

# Here `@` is a stream.
REST_STATEMENTS = [
    "print([@.read()])", "print(@.readlines())", "print(list(map(int, @.read().split())))", "print(@.read().splitlines())",
    "$V, *rest = map(int, @.read().split())\nprint(rest)", "for line in @:\n    print(len(line), *map(int, line.split()))",
    "print([line.rstrip() for line in @])", "first, *rest = @\nprint([first], rest)",
]

ODD_NUMBERS = ["1_0", "+7", "007", "-0", "1_2_3", "-1_1"]
NO_NUMBERS = ["1__0", "_1", "2_", "-", "+-1", "1.0", "x", "1-2", "0x1"]


def untidy_line(chance: random.Random, count: int) -> str:
    def word() -> str:
        luck = chance.random()
        return chance.choice(NO_NUMBERS) if luck < 0.01 else chance.choice(ODD_NUMBERS) if luck < 0.12 else str(chance.randint(-20, 99))

    def blanks(usual: str) -> str:
        return usual if chance.random() < 0.75 else chance.choice([" ", "  ", " ", "\t", "\t", "\r", "\f", " \v", "\x1c"])

    count += chance.random() < 0.02
    return blanks("") + "".join(word() + blanks(" " if left else "") for left in reversed(range(count)))


def reading_statements(chance: random.Random) -> tuple[list[str], str]:
    """Forms to run once each, in order, and their input."""
    setup, line_readers, streams = chance.choice(SOURCES)
    statements, lines = [setup] if setup else [], []
    for _ in range(chance.randint(1, 3) if line_readers else 0):
        form, shapes = chance.choice(LINE_STATEMENTS)
        statements.append(form.replace("@", chance.choice(line_readers)))
        lines += [untidy_line(chance, chance.randint(*shape)) for shape in shapes]
    if not line_readers or streams and chance.random() < 0.4:
        statements.append(chance.choice(REST_STATEMENTS).replace("@", chance.choice(streams)))
        lines += [untidy_line(chance, chance.randint(0, 3)) for _ in range(chance.randint(1, 3))]
    if chance.random() < 0.04:
        lines.pop()
    line_end = chance.choice(["\n", "\r\n"])
    return statements, line_end.join(lines) + chance.choice([line_end, line_end, ""])
