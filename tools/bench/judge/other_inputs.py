"""Like `largest_inputs.py`, for a second, seeded draw of problems."""
from collections.abc import Callable, Sequence
from string import ascii_lowercase

from makers import G, K, distinct, ints, rng, rows, shuffled, text, words


def pyramid() -> list[object]:
    points = [divmod(point, 101) for point in distinct(100, 0, 101 * 101 - 1)]
    return [100, *([x, y, G - 5 - abs(x - 83) - abs(y - 71)] for x, y in points)]


LARGEST: dict[str, Callable[[], Sequence[object]]] = {
    "abc048_b": lambda: [[12345, G * G, 7]],
    "abc112_b": lambda: [[100, 500], *rows(100, (1, 1000), (1, 1000))],
    "abc151_b": lambda: [[100, 100, 50], ints(99, 0, 100)],
    "abc169_b": lambda: [K, shuffled([1] * (K - 50) + [2] * 50)],
    "abc171_b": lambda: [[1000, 900], ints(1000, 1, 1000)],
    "abc250_b": lambda: [[10, 10, 10]],
    "abc279_b": lambda: [text(100, "ab"), text(8, "ab")],
    "abc295_b": lambda: [[20, 20], *words(20, 20, "....########123456789")],
    "abc348_b": lambda: [100, *rows(100, (-1000, 1000), (-1000, 1000))],
    "abc354_b": lambda: [100, *([w, rng.randint(1, 4229)] for w in words(100, 16))],
    "abc061_c": lambda: [[K, 4 * G], *rows(K, (1, K), (1, K))],
    "abc070_c": lambda: [100, *(2 ** rng.randint(0, 20) * 3 ** rng.randint(0, 12) * 7 ** rng.randint(0, 7) for _ in range(100))],
    "abc089_c": lambda: [K, *words(K, 10, ascii_lowercase.upper())],
    "abc110_c": lambda: [word := text(2 * K), word.translate(str.maketrans(ascii_lowercase, "".join(shuffled(ascii_lowercase))))],
    "abc112_c": pyramid,
    "abc116_c": lambda: [100, ints(100, 0, 100)],
    "abc119_c": lambda: [[8, 1000, 800, 100], *ints(8, 1, 1000)],
    "abc125_c": lambda: [K, [6 * x for x in ints(K, 1, G // 6)]],
    "abc150_c": lambda: [8, shuffled(range(1, 9)), shuffled(range(1, 9))],
    "abc151_c": lambda: [[K, K], *([rng.randint(1, K), rng.choice(["AC", "WA"])] for _ in range(K))],
    "abc152_c": lambda: [2 * K, shuffled(range(1, 2 * K + 1))],
    "abc155_c": lambda: [2 * K, *rng.choices(words(K, 10), k=2 * K)],
    "abc158_c": lambda: [[99, 100]],
    "abc167_c": lambda: [[12, 12, K], *(ints(13, 1, K) for _ in range(12))],
    "abc171_c": lambda: [10**15 + 1],
    "abc180_c": lambda: [963761198400],
    "abc198_c": lambda: [[1, K, K - 1]],
    "abc202_c": lambda: [K, *(ints(K, 1, K) for _ in range(3))],
    "abc208_c": lambda: [[2 * K, G * G - 77777], distinct(2 * K, 1, G)],
    "abc209_c": lambda: [2 * K, ints(2 * K, K, G)],
    "abc215_c": lambda: [["hcafbged", 40000]],
    "abc224_c": lambda: [300, *rows(300, (-G, G), (-G, G))],
    "abc239_c": lambda: [[G, G, G - 1, G - 1]],
    "abc245_c": lambda: [[2 * K, 9 * 10**8], ints(2 * K, 1, G), ints(2 * K, 10**8, 9 * 10**8)],
    "abc250_c": lambda: [[2 * K, 2 * K], *ints(2 * K, 1, 2 * K)],
    "abc255_c": lambda: [[-555555555555555555, -G * G, 999999, 10**12]],
    "abc263_c": lambda: [[5, 10]],
    "abc264_c": lambda: [[10, 10], *(ints(10, 1, G) for _ in range(10)), [5, 5], *(ints(5, 1, G) for _ in range(5))],
    "abc290_c": lambda: [[3 * K, 2 * K], shuffled([*range(K), *ints(2 * K, 0, G)])],
    "abc322_c": lambda: [[2 * K, K], [*sorted(distinct(K - 1, 1, 2 * K - 1)), 2 * K]],
    "abc329_c": lambda: [2 * K, text(2 * K, "abc")],
    "abc336_c": lambda: [10**12 - 7],
    "abc342_c": lambda: [2 * K, text(2 * K), 2 * K, *(words(2, 1) for _ in range(2 * K))],
    "abc355_c": lambda: [[2000, 2 * K], distinct(2 * K, 1, 2000**2)],
    "abc356_c": lambda: [[15, 100, 7], *([c := rng.randint(1, 15), *(a := distinct(c, 1, 15)), "ox"[sum(x < 13 for x in a) < 7]] for _ in range(100))],
    "abc360_c": lambda: [K, ints(K, 1, K), ints(K, 1, 10000)],
}
