"""What random programs are made of. In a form, `$` and a letter stand for a random part of that kind.

    ! a statement   N a number   S a small number   C a condition   L a list   T a text   I an iterator
    V, W and U are variables that hold a number, a list and a text. A feature may add kinds of its own.

Every form ends, and none prints what differs between runs of CPython.
"""
Forms = dict[str, list[str]]

# What a part becomes when it may be no deeper. Numbers also become constants.
LEAVES: Forms = {
    "N": ["a", "b", "c"], "V": ["a", "b", "c"], "C": ["a > 0", "b > c", "c % 2 == 0"],
    "L": ["xs", "ys"], "W": ["xs", "ys"], "T": ["s", "t"], "U": ["s", "t"],
    "I": ["iter(xs)", "counted(3)", "it"], "E": ["note(a)", "note(2)", "bump()"],
    "A": ["p", "q"], "Z": ["us", "vs"], "Y": ["ps"], "R": ["a / 4", "0.1", "b / 7", "2.5"],
    "F": ["Fraction(a, 4)", "Fraction(b)", "Fraction(2, 3)"], "X": ["complex(a, b)", "2j", "(c - 0.5j)"],
    "Q": ["Decimal(a)", 'Decimal("2.50")', "(Decimal(b) / 8)"],
}

# A program gets those that it names, in this order.
DEFINITIONS = {
    "sys": "import sys", "random": "import random", "itertools": "import itertools", "heapq": "import heapq",
    "math": "import math", "Fraction": "from fractions import Fraction", "Decimal": "from decimal import Decimal",
    "raw": 'raw = bytearray(b"abc")', "shorts": 'from array import array\nshorts = array("h", [a, 2, 5])',
    "jobs": "from queue import PriorityQueue\njobs = PriorityQueue()",
    "deque": "from collections import deque", "defaultdict": "from collections import defaultdict",
    "Counter": "from collections import Counter",
    "xs": "xs = [a, 2, 5]", "ys": "ys = [3, b, 3, 1]", "s": 's = "abc"', "t": 't = "b a"', "d": "d = {1: 2, 4: b, 0: 7}",
    "dq": "dq = deque([a, 1, 8])", "us": "us = {a, 9, 1}", "vs": "vs = set(range(b % 7, 40, 8))",
    "ps": "ps = {(1, a), (b, 2), (0, 0)}", "grid": "grid = [[b] * 2] * 2", "kept": 'kept = [[0]] * 5',
    "words": 'words = ["a"] * 5',
    "ms": "ms = [a * i - b for i in range(c % 9)]", "ns": "ns = [c] * (b % 7)", "later": "later = [(0, -1)]",
    "row": 'row = "".join(chr(97 + i * b % 26) for i in range(a % 9))',
    "f": "def f(n, depth):\n    return n if depth <= 0 else f(n ^ depth, depth - 2) ^ depth",
    "note": 'def note(n):\n    print("note", n)\n    return n',
    "bump": "def bump():\n    global c\n    c = c % 50 + 1\n    return c",
    "grow": "def grow(n):\n    if len(xs) < 9:\n        xs.append(n)\n    return len(xs)",
    "counted": 'def counted(n):\n    print("start")\n    for i in range(n % 5):\n        print("at", i)\n        yield i ^ n\n'
               '    print("end")',
    "chained": "def chained(first, second):\n    yield from first\n    yield -1\n    yield from second",
    "it": "it = counted(4)",
    "three": "def three(x, y=20, z=30):\n    print(x, y, z)\n    return x - y + z",
    "many": "def many(x, *rest, step=1):\n    print(x, rest, step)\n    return x + len(rest) * step",
    "strict": "def strict(x, /, y=4, *, z=5):\n    return x - 2 * y + 3 * z",
    "Box": "class Box:\n    def __init__(self, n, m=6):\n        self.n = n\n        self.m = m\n"
           "    def add(self, x=1, y=2):\n        self.n += x - y\n        return self.n",
    "Odd": 'class Odd(ValueError):\n    def __init__(self, n):\n        super().__init__("odd", n)\n        self.n = n',
    "risky": "def risky(n):\n    if n % 5 == 0:\n        raise Odd(n)\n    if n % 5 == 1:\n        raise KeyError(n)\n    return n",
    "guarded": 'def guarded(work, n):\n    try:\n        return work(n)\n    except LookupError as error:\n'
               '        print(repr(error))\n        return -1\n    finally:\n        print("left")',
    "careful": "def careful(items):\n    for item in items:\n        try:\n            yield 60 // (item % 3)\n"
               "        except ZeroDivisionError:\n            yield risky(item)",
    "Scope": "class Scope:\n    def __init__(self, n):\n        self.n = n\n    def __enter__(self):\n        return self.n\n"
             "    def __exit__(self, kind, error, traceback):\n        print(error)\n        return self.n & 1",
    "Down": "class Down:\n    def __init__(self, n):\n        self.n = n % 5\n    def __iter__(self):\n        return self\n"
            "    def __next__(self):\n        if not self.n:\n            raise StopIteration\n        self.n -= 1\n"
            "        return self.n",
    "Pair": 'from collections import namedtuple\nPair = namedtuple("Pair", "x y", defaults=[3])',
    "Item": 'from dataclasses import dataclass\n@dataclass(order=True)\nclass Item:\n    rank: int\n    name: str = "i"',
    "relay": "def relay(work, *values, **named):\n    print(named)\n    return work(*values, **named)",
    "print_all": "def print_all(*values, **options):\n    print(*values, **options)", "DEBUG": "DEBUG = False",
    "stack": "class Stack(list):\n    def top(self):\n        return self[-1]\nstack = Stack([a, 2])",
    "tally": "class Tally(dict):\n    def __missing__(self, key):\n        return -key\ntally = Tally()",
    "shelf": "import shelf.ledger", "post": "from shelf.ledger import Overdrawn, post", "scaled": "from shelf.parts import *",
    "adder": "def adder(total):\n    while total < 500:\n        try:\n            total += (yield total) or 1\n"
             "        except KeyError:\n            total = -3\n    return total",
    "feed": "def feeding(n):\n    n = yield from adder(n)\n    inner = adder(n % 9)\n    yield from inner\n    yield from [n, n]\n"
            "feed = feeding(a)\nnext(feed)",
    "bag": "class Base:\n    size = 1\n    def rank(self):\n        return self.size\n"
           "class Left(Base):\n    def rank(self):\n        return 2 * super().rank()\n"
           "    @property\n    def both(self):\n        return self.n + self.size\n"
           "class Right(Base):\n    def rank(self):\n        return 5 + super().rank()\n"
           "    def __getitem__(self, key):\n        return [self.size, 4, 2][key]\n"
           "class Bag(Left, Right):\n    def __init__(self):\n        self.n = b % 9\nbag = Bag()",
    "box": "box = Box(a)", "other": "other = box",
}

CORE: Forms = {
    "N": ["$N + $N", "$N - $N", "$N % 100 * $S", "$N // 3", "$N % 7", "$N ^ $N", "-$N", "$N if $C else $N"],
    "C": ["$N < $N", "$N == $N", "not $C", "$C and $C", "$C or $C"],
    "L": ["[$N, $N, $S]", "$L[::-1]", "$L[:2] + [$N]"],
    "T": ["str($N)", "($T + $T)[:9]"],
    "!": ["$V = $N", "$V += $S", "print($N, $C)"],
}

FEATURES: dict[str, Forms] = {
    "arithmetic": {
        "N": ["$N // ($N | 1)", "$N % ($N | 1)", "$N & $N", "$N | $N", "$N >> ($N & 31)", "$S << ($N & 15)", "~$N",
              "min($N, $N)", "max($N, $S)", "abs($N)", "int($C)", "f($N, $S)", "$N * ($N & 3)", "$N // 10", "$N // -3",
              "$N % 256", "$N >> 4", "$N and $N", "$N or $N", "$V + $S - $V", "$V * $S + $V", "$N * 0", "$N // $S",
              "($N, $N)[$N & 1]", "$N * $N", "$N // ($N or 1)", "$V.bit_length()"],
        "C": ["$N >= $N", "$N < $N <= $N", "($N, $S) < ($N, $S)", "$N in ($N, $S)"],
        "!": ["$V = $N", "$V, $V = $N, $N", "$V, $V = divmod($N, $N | 1)", "$V //= 2", "print($N)"],
    },
    "lists": {
        "N": ["len($L)", "$W[$N % 2]", "$W[-1]", "$W[$S]", "max($L)", "sum($L)", "$L.count($N)", "grid[$N & 1][$N & 1]"],
        "C": ["$N in $L", "$L < $L"],
        "L": ["sorted($L)", "[x ^ $S for x in $L]", "$L[$S:$S] + [1, 2]", "$L[:3] * 2"],
        "!": ["$W = $L", "$W.append($N)", "$W[$N % 2] = $N", "$W[0] ^= $N", "print(*$L)", "$W.reverse()",
              "$W.insert($S, $N)", "$V = $W.pop() if $W[2:] else $N", "$W[$S:$S] = $L", "$W += $L[:2]",
              "grid[$N & 1][0] = $N", "grid[1] = [$N, $N]"],
    },
    "texts": {
        "N": ["len($T)", "$T.find($T)", "$T.count($T)"],
        "C": ["$T < $T", "$T in $T", "$T.startswith($T)"],
        "T": ["$T[::-1]", "$T.upper()", "$T[$S:$S]", "chr(97 + $N % 26)", '$T.replace("a", "bc")[:9]', "$T.strip()",
              '"-".join($T.split())', "$T.zfill($S)", "$T[:2] * $S"],
        "!": ["$U = $T", "$U += $T", "print($T)", "print($T, $T.split($T[:1] or None))", 'print("%4d|%x" % ($N, $V))'],
    },
    "dicts": {
        "N": ["d.get($S, $N)", "len(d)", "d.setdefault($S, $N)", "sum(d.values())", "d[$N & 1]"],
        "C": ["$S in d"],
        "L": ["list(d) + [0, 1]", "[k ^ v for k, v in d.items()] + [0, 1]"],
        "!": ["d[$S] = $N", "d.pop($S, 0)", "print(d)", "d.update({$S: $N, $S: $N})", "d = {x % 5: x for x in $L}"],
    },
    "effects": {
        "E": ["note($N)", "note($N)", "bump()", "grow($N)", "box.add($S)"],
        "N": ["$E", "$V + $E", "c - $E + c", "max($E, $E, $V)", "$W[$E % 2]", "len(xs) * $E", "box.n - $E", "$E * 0",
              "($E, $E)[$S & 1]", "{$E: $E, $E: c}.get($E, $E)"],
        "C": ["$E < $E < $E", "$E in ($E, $E, $V)", "$E in [$E, $E]", "$E in range($E, $E)", "$E and $E"],
        "!": ["print($E, c, $E)", "print($V, ($V := $E) + $V, $V)", "print(xs, $E, xs)", "print(*xs, $E)", 'print($N, $E, sep=str($E), end=f"{$E}\\n")',
              'print(f"{c} {$E} {c:{$E % 6}} {xs}{$E}")', 'print("%d %s %d" % (c, xs, $E))',
              'print("%s %3r" % (xs, $E))',
              'print("{1} {0} {1}".format($E, $E, $E))', 'print(str(c) + str($E), "".join([str($E), str(c)]))',
              "$W[$E % 2] = $E", "$W[$E % 2] += $E", "d[$E] = $E", "c += $E", "box.n += $E", "$V, xs[$E % 2] = $E, $E",
              "print(sorted($L, key=lambda x: note(x) % 3, reverse=$C))", "print(max($L, key=lambda x: $E - x))",
              "$W.sort(key=note)", "print(min($N, $N, key=note))", "print([$E for x in range($E % 3) if $E])",
              "for x in range($E % 3, c % 5): print(x, $E)", "print(xs[$E % 3:$E % 5])", "print($E, $N // ($N & 1))",
              'print(" ".join(map(str, (note(x) for x in $L))))', "print(*map(note, $L))"],
    },
    # Loops that go through their arrays in order, for which a target may lay those side by side.
    "passes": {
        "!": ["print(*ms, sum(ns))", "print(*ms[::-1], sep='')", "print(*ns[$S:$S])", "print(*reversed(ms))",
              "for x, y in zip(ms, ns):\n    print(x - y, $N)", "for x in ms:\n    ns.append(x ^ $N)\nprint(*ns)",
              "for i in range(len(ms)):\n    ms[i] = ms[i - 1] + $N\nprint(*ms)", "print(ms.count($N), ms[$S], ns.pop())",
              "for x in ms:\n    later.append((x, later[-1][0]))\nprint(*later[-1])", "print(row.upper(), row.count('a'))",
              "print(row == row.lower(), row.upper().lower().title().swapcase())",
              "print(''.join(chr(ord(x) - $S % 2) for x in row), *ms)", "print(sum(x < y for x, y in zip(row, row[1:])))"],
    },
    "mutation": {
        "M": ["xs.append(x) if len(xs) < 8 else 0", "xs.pop() if xs[2:] else 0", "xs.pop(0) if xs[2:] else 0",
              "xs.insert(0, x) if len(xs) < 8 else 0", "xs.reverse()", "xs.sort()", "grow(x)"],
        "G": ["xs", "xs", "reversed(xs)", "xs[:]", "iter(xs)", "map(abs, xs)", "(y + 1 for y in xs)", "sorted(xs)",
              "range(len(xs))", "filter(None, xs)"],
        "D": ["d[$S] = x", "d[x] = $N", "d.pop($S, 0)", "d.pop(x, 0)", "d.clear()", "d.setdefault($S, 1)"],
        "!": ["for x in $G:\n    $M\n    print(x, xs)", "for i, x in enumerate($G):\n    $M\n    print(i, x)",
              "for x, y in zip($G, $G):\n    $M\n    print(x, y)", "for x in $G:\n    xs[-1] = $N\n    print(x)",
              "for x in $G:\n    xs = $L\n    print(x)", "print([(x, $M)[0] for x in $G])",
              "for x in d:\n    print(x)\n    if $C: $D", "for y, x in d.items():\n    print(y, x)\n    if $C: $D",
              "for x in list(d.values()):\n    $D\nprint(d)", "view = d.keys()\nx = $S\n$D\nprint(list(view), len(view))",
              "for x in us:\n    print(x)\n    if $C: us.add($N % 4)", "for x in us:\n    print(x)\n    if $C: us.discard($N)",
              "for x in dq:\n    print(x)\n    if $C: dq.append(x)", "for x in dq:\n    dq[-1] = $N\n    print(x)",
              "for x in s:\n    s = s[:5] + x\nprint(s)", "xs.extend(xs[:4] if xs[4:] else xs)\nprint(xs)",
              "for $V in range($V % 5):\n    $V += 2\n    print(a, b, c)"],
    },
    "iterators": {
        "I": ["counted($N)", "map(note, $L)", "map(lambda x: x + $V, $I)", "filter(lambda x: note(x) & 1, $I)",
              "(x - $V for x in $I)", "(note(x) for x in $L if $C)", "(x ^ y for x, y in zip($I, $I))",
              "(i + x for i, x in enumerate($I, $S))", "reversed($L)", "iter($L)", "chained($I, $L)", "map(max, $I, $L)",
              "itertools.chain($I, $I)", "itertools.islice($I, $N % 4)", "itertools.accumulate($I)",
              "itertools.takewhile(lambda x: x < $N, $I)", "(x + y for x, y in itertools.product($I, (0, 1)))",
              "(k for k, _ in itertools.groupby($I))", "iter(range($N % 4))"],
        "N": ["next($I, $S)", "sum($I)", "max($I, default=$S)", "len(list($I))"],
        "C": ["any(x > $V for x in $I)", "all($I)", "$N in $I"],
        "!": ["print(list($I))", "print(*$I)", "print(next(it, -1), next(it, -2))", "print(next($I))",
              "lazy = $I\n$V = $N\nprint(next(lazy, 0))\nxs[0] = $N\nprint(list(lazy), list(lazy))",
              "lazy = $I\nprint(list(zip(lazy, lazy)))", "lazy = $I\nprint($N)",
              "lazy = $I\nfor x in lazy:\n    if $C: break\nprint(sorted(lazy))", "for x in $I: print(x, $N)",
              "first, *rest = itertools.chain($I, [0])\nprint(first, rest)", "x, y = itertools.islice(chained($I, [7]), 2)"],
    },
    "calls": {
        "P": ["[$N]", "($N, $N)", "$L[:2]", "map(abs, $L[:2])", "range(1 + $N % 2)", "(x for x in [$N, $S])"],
        "N": ["three($N)", "three($N, z=$N)", "three(z=$E, x=$E)", "three(*$P)", "three($N, *$P)", "three(*$P, z=$E)",
              "three(*[$N], *$P)", "many(*$P)", "many($N, *$P, $N, step=$S)", "many(*$L, *$L)", "strict(*$P, z=$N)",
              "strict($N, z=$E, y=$E)", "box.add(*$P)", "box.add(y=$E, x=$E)", "Box(*$P).m", "Box(m=$N, n=$N).add()",
              "max(*$P, $N)", "(lambda x, y=$N: x - y)(*$P)", "len(range(*$P))", "sum($L, start=$N)", "pow(*[$S, 2], 7)",
              "divmod(*($N, 5))[1]", "int(*[str($N % 8), 8])", "round(*[$N, -1])"],
        "!": ["print($N)", "$V = $N", 'print(*$P, *$P, sep="-")', "print([*$P, $N, *$L], (*$P, 0))",
              "print(list(zip(*[$L, $L])))", "print(list(enumerate($L, start=$N)))", "print(sorted($L, reverse=$C))",
              'print("a b c".split(maxsplit=$S), "{} {x}".format(*$P, x=$N))', "call = three\nprint(call(y=$N, x=$N))",
              "print(list(range(*[x % 9 for x in $P])))", "x, *rest, y = *$P, $N\nprint(x, rest, y)"],
    },
    "classes": {
        "A": ["Thing($N)", "Child($S)", "$A + $A", "$A + $S", "$S + $A", "-$A", "$A * $S", "max($A, $A)", "$A or $A"],
        "N": ["$A.n", "len($A)", "$A[$S]", "$A($N)", "sum($A)", "$A.twice", "$A.secret()", "int($A)", "abs($A)",
              "[p, q].count($A)", "len({$A, $A})"],
        "C": ["$A == $A", "$A != $A", "$A < $A", "$A > $A", "$A <= $A", "bool($A)", "$N in $A", "$A in [p, q]",
              "isinstance($A, Child)", "$A is $A"],
        "!": ["p = $A", "q = p", "p += $A", "q[$S] = $N", "print($A, [$A])", 'print(f"{$A} {$A!r}", "%s" % $A)',
              "print(sorted([$A, $A, $A]))", "print(list($A))", "if $A: print($N)", "print($C, $N)", "p.n = $N",
              "print((p, 1) < (q, 2), [p] == [q])"],
    },
    "sets": {
        "Z": ["{$N, $N, $N}", "{$S, 64, $S, -8}", "set($L)", "{x * $S % 99 for x in range($N % 30)}", "$Z | $Z", "$Z & $Z",
              "$Z - $Z", "$Z ^ $Z", "$Z.copy()", "$Z.union($L)", "set(d)", "$Z.intersection($L)", "set($Z)"],
        "Y": ["{($N, $N), ($S, $S)}", "{(x, x % 3) for x in $Z}", "set(zip($L, $L))", "$Y | $Y", "$Y - $Y"],
        "N": ["len($Z)", "next(iter($Z), 0)"],
        "C": ["$Z <= $Z", "$N in $Z"],
        "!": ["print($Z)", "print($Y)", "print(*$Z)", "us = $Z", "us.add($N)", "vs.discard($N)", "us |= $Z", "vs -= $Z",
              "us &= $Z", "vs ^= $Z", "us.update($L)", "if vs: print(vs.pop())", "ps.add(($N, $S))", "print(list($Y))",
              "print(frozenset($Z))", "for x in $Z: $V = x", "print(max($Z, key=lambda x: x % 2, default=0))",
              "for x in range($N % 40):\n    us.add(x * 7)\n    us.discard(x * 3)"],
    },
    "random": {
        "N": ["random.randrange(1 + $N % 900)", "random.randint($S, 9)", "random.choice($L)", "random.getrandbits(9)",
              "random.randrange($S, 99, 7)"],
        "!": ["print($N)", "random.seed($N)", "random.shuffle($W)", "print(random.sample(range(30), $N % 8))",
              "print(random.random() < 0.5)", 'print(random.choice("xyz"))'],
    },
    "garbage": {
        "K": ["150", "400"],
        "!": ["for i in range($K):\n    row = [i] * (i % 40)\n    if i % 37 == 0: kept[i % 5] = row\nprint(kept)",
              "for i in range($K):\n    words[i % 5] = (words[i % 3] + str(i) * 9)[-$K // 9:]\nprint(words)",
              "for i in range($K):\n    old = s\n    s += chr(97 + i % 26)\n    t = old + t[:1]\nprint(s[-50:], t[-50:])",
              "for i in range($K):\n    d[i % 9] = sum($L * 6) % 9\n    d.pop(i % 7, 0)\nprint(d)",
              "for i in range($K):\n    kept[i % 5] = [x + i for x in kept[i % 3][:9] + $L]\nprint(kept)",
              "chain = []\nfor i in range($K):\n    chain = chain[-5:] + [(i, str(i), [i] * 9)]\nprint(chain)",
              "for i in range($K):\n    lazy = chained([i] * 9, $L)\n    other = Box(next(lazy))\nprint(other.n, *lazy)",
              "def build(n):\n    own = [n] * 50\n    return own[:2] if n == 0 else build(n - 1)[-3:] + own[:2]\n"
              "print(build($K // 5))"],
    },
    "containers": {
        "N": ["dq[$N % 2]", "len(dq)", "Counter($L)[$N]", "heapq.nsmallest(2, $L)[-1]"],
        "!": ["dq.append($N)", "dq.appendleft($N)", "dq.rotate($S)", "if len(dq) > 2: $V = dq.popleft()", "print(dq)",
              "heapq.heappush($W, $N)", "heapq.heapify($W)", "print(heapq.heappushpop($W, $N))",
              "print(Counter($L + $L).most_common($S))", "print(deque($L, $N % 4))",
              "groups = defaultdict(list)\nfor x in $L: groups[x % 3].append(x)\nprint(groups[$S], dict(groups))"],
    },
    "floats": {
        "R": ["$R + $R", "$R * $N", "$R - $N", "$R / ($N | 1)", "$R % 3", "abs($R)"],
        "N": ["int($R % 99)", "round($R % 99)"],
        "C": ["$R < $N", "$R == $R"],
        "!": ["print($R)", 'print(f"{$R:.2f}", $C)', "$V = $N"],
    },
    # The last bit of a function depends on the C library, so only the first digits are printed.
    "mathematics": {
        "H": ["math.sin($R)", "math.cos($N)", "math.tan($R)", "math.atan2($R, $N)", "math.asin($R % 1)", "math.acos($R)",
              "math.exp($R % 9)", "math.log($R)", "math.log(abs($N) + 1, 3)", "math.log2($N)", "math.log10(abs($R))",
              "math.hypot($R, $N)", "math.dist(($N, $R), [$S, $S])", "abs($N) ** ($R % 3)", "$R ** $S", "math.cbrt($N)"],
        "!": ['print(format($H, ".6g"))'],
    },
    "numbers": {
        "F": ["$F + $F", "$F * $S", "$S - $F", "$F / $F", "$F % $F", "$F ** ($S % 3)", "abs($F)", "Fraction($N, $N | 1)"],
        "X": ["$X + $X", "$X * $X", "$S - $X", "$X / $X", "$X ** 2", "$X.conjugate()"],
        "Q": ["$Q + $Q", "$Q * $Q", "$S - $Q", "$Q / $Q", "$Q % 7", "abs($Q).sqrt()", "round($Q, $S)"],
        "!": ["print($F, $F < $F)", "$V = round($F)", "print(sorted([$F, $F, $N]))", "print($X, $X == $N)",
              "print($Q, $Q < $N)", 'print(format($Q, ".2f"))'],
    },
    "typed lists": {
        "N": ["raw[$S % 2]", "len(raw)", "raw.find($N & 127)", "shorts[$S]", "sum(shorts)"],
        "!": ["raw.append($N)\nprint(raw)", "raw[$S:$S] = bytes($N % 3)\nprint(raw)",
              "raw.extend($T.encode())\nprint(raw[::-1])", "shorts[$N % 3] *= $N\nprint(shorts)",
              "shorts.extend($L)\nprint(shorts[$S:], $N)", "del shorts[$S::2]\nprint(shorts)",
              "for x in $L: jobs.put(x)\nprint(jobs.get(), jobs.qsize())"],
    },
    "exceptions": {
        "N": ["guarded(risky, $N) if $N % 5 else 0", "sum(Down($N))", "next(Down($N), $S)"],
        # A J is a number that may fail, and a B a statement with one in it.
        "J": ["risky($N)", "$W[$S]", "d[$N % 5]", "$N // ($N % 3)", "$N % ($N & 1)", "int($T)", "1 << $N % 5 - 1", "$J + $J",
              "max($L[:$S])", "sum(careful($L))", "len([risky(x) for x in $L])", "next(it)", "guarded(lambda x: $J, $N)",
              "ord($T[$S])", "min(map(risky, $L))", "sorted($L, key=risky)[0]", "$L[:$S].pop()", "next(Down($N))", "$N"],
        "B": ["$V = $J", "print($J, $J)", "$V += $J % 9", "$V, $V = $L[:$S]", "assert $C, $N", "$V = $S; $V = $J",
              "$W[$S] = $J", "raise Odd($N)", "del d[$N % 5]"],
        "!": ["try:\n    $B\n    $B\nexcept Exception as error:\n    print(type(error).__name__)",
              "try:\n    $B\nexcept (KeyError, Odd) as error:\n    print(error)\nexcept:\n    $V = $N\nelse:\n    print($N)",
              "try:\n    try:\n        $B\n    except LookupError:\n        $B\n        raise\n    finally:\n        print($N)\n"
              "except BaseException as error:\n    print(isinstance(error, ValueError))",
              "for $V in $L[:3]:\n    try:\n        $B\n        if $C: break\n    except Odd as error:\n        $V = error.n\n"
              "    except Exception:\n        continue\n    finally:\n        print($V)",
              "try:\n    with Scope($N) as $V, Scope(2):\n        $V = risky($N)\nexcept Exception:\n    print($N)",
              "try:\n    $B\nexcept ArithmeticError:\n    print($N)"],
    },
    "patterns": {
        "o": ["0", "1 | 2 | -3", "int(x)", "str(x)", "[]", "[x]", "[x, 1 | 2]", "[_, *x]", "[*_, x, 5]", "(3, _) as x", '"abc"',
              "None", "{1: x}", "{4: _, **x}", "[[x, _], _]", "Box(n=x)", "Box(n=0, m=6)"],
        "m": ["$N", "$L[:$S]", "$T", "($N % 4, $N % 3)", "d", "grid", "box", "$N if $C else None", "$L if $C else $T"],
        "!": ['x = 0\nmatch $m:\n    case $o if $C:\n        print("first")\n    case $o:\n        $V = $N\n    case _:\n'
              '        print("neither")\nprint(x)'],
    },
    "packages": {
        "N": ["shelf.SIZE", "shelf.ledger.balance", "shelf.ledger.post($N % 9)", "post($S)", "scaled($N)"],
        "!": ["print($N, $N)", "shelf.ledger.balance = $N % 50", "if $C:\n    import shelf.parts.scale as scale\n    print(scale.scaled($N))",
              "from shelf.ledger import balance\nprint($N, balance)", "try:\n    print(post(-($N % 30)))\nexcept Overdrawn as error:\n    print(repr(error))"],
    },
    "coroutines": {
        "J": ["feed.send($N % 400)", "feed.throw(KeyError)", "feed.throw(IndexError($N))", "next(feed)", "feed.close()", "feed.send(None)",
              "adder($N).send($N if $C else None)", "next(adder(490 + $N % 20))"],
        "!": ["for i in range(1 + $N % 4):\n    try:\n        print($J, $J)\n    except (LookupError, StopIteration) as error:\n"
              "        print(repr(error))\n    except (AttributeError, TypeError) as error:\n        print(type(error))"],
    },
    "attributes": {
        "m": ["$N", "$N if $C else None", "$L if $C else $T", "$T if $C else $N", "bag if $C else ($N, $S)"],
        "J": ["bag.n", "bag.both", "bag.rank()", 'hasattr(bag, "both")', 'getattr(bag, "n", $N)', "bag[$S:$S]", "list(bag)", "len($m)", "$m[0]",
              "list($m)", "int($m)", "($m).count('a')", "($m).n", 'hasattr($m, "index")', "$m + 1", "'a' in $m", "callable($m)"],
        "B": ["print($J)", "print($J, $J)", "del bag.n", "bag.n = $N % 9", "bag.size = $S", "del bag.size", "type(bag).size = $S", "del type(bag).size"],
        "!": ["for i in range(2):\n    try:\n        $B\n        $B\n    except (AttributeError, TypeError, ValueError) as error:\n"
              "        print(type(error))\n        $V = $N"],
    },
    "templates": {
        "n": ["Pair($N)", "Pair(y=$N, x=$S)", "Pair($S, $N)._replace(y=$N)", "Pair(*$L[:1])", "max(Pair($N % 3, $N), Pair(1))"],
        "r": ["Item($N % 3)", "Item($S, $T)", "Item(name=$T, rank=$N)", "min(Item($S), Item($N % 4, $T))"],
        "N": ["$n.x", "$n[$N & 1]", "sum($n)", "$r.rank", "relay(three, $N, z=$N)", "relay(strict, $N, **{$k: $N})",
              "tally[$N % 4]", "len(stack)", "stack.top()"],
        "k": ['"y"', '"z"'],
        "C": ["$n < $n", "$n == ($S, 3)", "$r <= $r", "$r == $r", "$N in stack", "$n in {(1, 3): 0, $n: 1}"],
        "!": ["print($n, $r, $C)", "$V, $V = $n", "print({$n, $n, (1, 3)})", "print(sorted([$r, $r, $r]))", "$V = $N",
              "stack.append($N)\nprint(stack[::-1], stack == $L)", "tally[$N % 4] += $S\nprint(tally)",
              "stack.extend($L)\nprint(stack.pop(), stack)", 'relay(print_all, *$L, sep=$T)',
              "if DEBUG or not __debug__:\n    print(eval($T))\nelse:\n    $V = $N"],
    },
}

# How often a feature is taken, if not 1. The rare ones are slow to compile or to run.
WEIGHTS = {"arithmetic": 1.5, "effects": 1.5, "floats": 0.15, "garbage": 0.3, "random": 0.25, "containers": 0.5, "sets": 0.7,
           "mathematics": 0.15, "numbers": 0.2, "typed lists": 0.3, "packages": 0.4, "coroutines": 0.4, "attributes": 0.6}

# `Thing` has each of these groups of methods by chance, and always if the program has a match for the pattern.
METHODS = {
    r"": "def __init__(self, n):\n    self.n = n % 9\n    self.__hidden = 1\n"
         'def __repr__(self):\n    return f"Thing({self.n})"\n'
         "def secret(self):\n    return self.__hidden\n@property\ndef twice(self):\n    return 2 * self.n",
    r"[+]": 'def __add__(self, right):\n    return Thing(self.n + (right if isinstance(right, int) else right.n))\n'
            'def __radd__(self, left):\n    print("radd")\n    return Thing(left - self.n)',
    r"[-*]": "def __neg__(self):\n    return Thing(-self.n)\ndef __mul__(self, times):\n    return Thing(self.n * times)",
    r"[<>]|max|sorted": 'def __lt__(self, right):\n    print("lt", self.n, right.n)\n    return self.n < right.n',
    r"<=": "def __ge__(self, right):\n    return self.n >= right.n",
    r"len": "def __len__(self):\n    return self.n % 3",
    r"[\[]|sum|list| in ": "def __getitem__(self, index):\n    return [self.n, 4, 1, 0, 2, 3, 5, 7, 8, 6][index]\n"
                           "def __setitem__(self, index, value):\n    self.n = (index + value) % 9",
    r"[pq)]\(": "def __call__(self, x):\n    return x - self.n",
    r"int|abs": "def __int__(self):\n    return self.n\ndef __abs__(self):\n    return 9 - self.n",
}
OPTIONAL_METHODS = [
    'def __eq__(self, right):\n    return self.n % 4 == right.n % 4\ndef __hash__(self):\n    return self.n % 4',
    'def __ne__(self, right):\n    print("ne")\n    return self.n > right.n',
    'def __gt__(self, right):\n    print("gt")\n    return self.n % 3 > right.n % 3',
    'def __bool__(self):\n    print("bool")\n    return self.n > 3',
    'def __str__(self):\n    return "thing " + str(self.n)',
    'def __iadd__(self, right):\n    self.n = (self.n + right.n) % 9\n    return self',
    'def __iter__(self):\n    yield self.n\n    yield 5',
    'def __contains__(self, x):\n    return x % 2',
    'def __format__(self, spec):\n    return "formatted" + spec',
]
CHILD_METHODS = [
    "def __init__(self, n):\n    super().__init__(n + 1)\n    self.__hidden = 2",
    "def secret(self):\n    return 10 + super(Child, self).secret()",
    'def __repr__(self):\n    return "Child of " + super().__repr__()',
    'def __gt__(self, right):\n    print("child gt")\n    return self.n > right.n',
]
