"""Random well-typed programs that always end. The same seed gives the same program."""
import random
import re

EDGES = [0, 1, 2, 3, 7, 10, 15, 16, 255, 256, 46340, 65535, 2**30, 2**31 - 1]
NUMBERS, LISTS, TEXTS = ["a", "b", "c"], ["xs", "ys"], ["s", "t"]

# Each capital stands for a random part: Number, Small number, List, Text, Condition; V, W and U are variables of the
# first, third and fourth kind.
FORMS = {
    "N": ["(N + N)", "(N - N)", "(N % 1000 * S)", "(N // (N | 1))", "(N % (N | 1))", "(N & N)", "(N | N)", "(N ^ N)",
          "(N >> (N & 31))", "(S << (N & 15))", "(-N)", "(~N)", "(N if C else N)", "min(N, N)", "abs(N)", "int(C)", "f(N, S)",
          "(N * (N & 3))", "(N // 10)", "(N % 7)", "(N // (-3))", "(N % 256)", "(N >> 4)", "(N and N)", "(N or N)", "max(N, S)"],
    "L": ["[N, N, S]", "L[::-1]", "L[:2] + [N]", "sorted(L)", "[x ^ S for x in L]"],
    "T": ["str(N)", "(T + T)[:9]", "T[::-1]", "T.upper()", "T[S:S]", "chr(97 + N % 26)", 'T.replace("a", "bc")[:9]'],
    "C": ["N < N", "N == N", "N >= N", "(not C)", "(C and C)", "(C or C)", "(N < N <= N)"],
    "!": ["V = N", "V = N", "V += S", "V, V = N, N", "print(N, C)", "V, V = divmod(N, N | 1)", "V //= 2"],
}
# Programs take a few of these, so that many fit a cartridge. Each has its chance, and what it needs defined.
FEATURES = [
    (0.35, "xs = ys = [a, 2]",
     {"N": ["len(L)", "W[N % 2]", "W[-1]", "max(L)"], "C": ["N in L"],
      "!": ["W = L", "W.append(N)", "W[N % 2] = N", "W[0] ^= N", "print(*W)", "W.reverse()", "W.insert(S, N)", "V = W.pop() if W[2:] else N"]}),
    (0.35, 's, t = "abc", "a"',
     {"N": ["len(T)", "T.find(T)"], "C": ["T < T", "T in T"], "!": ["U = T", "print(T)", 'print("%4d|%x" % (N, V))']}),
    (0.35, "d = {1: 2}",
     {"N": ["d.get(S, N)", "len(d)"], "C": ["S in d"], "!": ["d[S] = N", "d.pop(S, 0)", "print(d)"]}),
    (0.2, "def g(n):\n    global c\n    c ^= n\n    return c",
     {"N": ["g(N)", "(V + S - V)", "(V * S + V)", "(V - V - V)", "(N * 0)", "(N, N)[N & 1]"], "C": ["(N, S) < (N, S)", "N in (N, S)"]}),
    (0.1, "def h(n):\n    for i in range(n % 4):\n        yield n ^ i\nit = h(3)",
     {"N": ["next(it, S)", "max(h(N | 1))", "(lambda x: x - V)(N)"], "C": ["any(x > V for x in h(N))"], "!": ["it = h(N)"]}),
    (0.1, "class Box:\n    def __init__(self, n):\n        self.n = n\np = q = Box(a)\ngrid = [[b] * 2] * 2",
     {"N": ["p.n", "q.n", "grid[N & 1][N & 1]"], "!": ["p.n = N", "q.n ^= N", "p, q = q, Box(N)", "grid[N & 1][0] = N", "grid[1] = [N, N]"]}),
]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.forms = {kind: list(forms) for kind, forms in FORMS.items()}
        self.definitions = []
        for chance, definition, feature in FEATURES:
            if self.random.random() < chance:
                self.definitions.append(definition)
                for kind, forms in feature.items():
                    self.forms[kind] += forms

    def leaf(self, kind: str) -> str:
        choose = self.random.choice
        if kind == "N" and self.random.random() < 0.25:
            return f"({choose(EDGES) * choose([1, 1, -1])})"
        if kind in "SC":
            return f"({self.random.randint(-3, 9)})" if kind == "S" else f"({choose(NUMBERS)} > 0)"
        return choose({"N": NUMBERS, "V": NUMBERS, "L": LISTS, "W": LISTS, "T": TEXTS, "U": TEXTS}[kind])

    def part(self, kind: str, depth: int) -> str:
        if kind != "!" and (kind not in self.forms or depth <= 0 or self.random.random() < 0.3):
            return self.leaf(kind)
        form = self.random.choice(self.forms[kind])
        text = re.sub("[NSLTCVWU]", lambda hole: self.part(hole[0], depth - 1), form)
        return text if kind in "!N" else f"({text})"

    def block(self, depth: int, is_in_loop: bool) -> list[str]:
        lines = []
        for _ in range(self.random.randint(1, 4)):
            luck = self.random.random()
            if depth and luck < 0.2:
                lines += [f"if {self.part('C', 2)}:", *self.block(depth - 1, is_in_loop), "else:", *self.block(0, is_in_loop)]
            elif depth and luck < 0.35:
                lines += [f"for {self.leaf('V')} in range({self.part('N', 1)} % 5):", *self.block(depth - 1, True)]
            elif depth and luck < 0.4:
                lines += [f"n{depth} = 4", f"while n{depth} and {self.part('C', 1)}:", f"    n{depth} -= 1", *self.block(depth - 1, True)]
            elif is_in_loop and luck < 0.5:
                lines.append(f"if {self.part('C', 1)}: {self.random.choice(['break', 'continue'])}")
            else:
                lines.append(self.part("!", 3))
        return ["    " + line for line in lines]

    def program(self) -> tuple[str, str]:
        """The source and its input."""
        body = self.block(2, False) + self.block(2, False)
        self.forms["N"] = [form for form in self.forms["N"] if not form.startswith(("f(", "g("))]
        step = self.random.choice(["f(a ^ b, b - 2) ^ ", ""]) + self.part("N", 2)
        lines = ["def f(a, b):", "    if b <= 0: return a", f"    return {step}", "a, b, c = map(int, input().split())",
                 *self.definitions,
                 *[line[4:] for line in body], "print(a, b, c)"]
        numbers = [self.random.choice([*EDGES, *range(20)]) * self.random.choice([1, -1]) for _ in NUMBERS]
        return "\n".join(lines) + "\n", " ".join(map(str, numbers)) + "\n"
