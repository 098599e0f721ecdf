"""The benchmark's inputs: for each program a small one, on which steps are counted, and a large one, which is timed."""
import random
import string
from collections.abc import Callable


def numbers(count: int, below: int) -> str:
    generator = random.Random(count)
    return f"{count}\n" + " ".join(str(generator.randrange(below)) for _ in range(count))


def letters(count: int, seed: int = 0) -> str:
    generator = random.Random(count + seed)
    return "".join(generator.choice(string.ascii_lowercase) for _ in range(count))


def two_lines(count: int) -> str:
    return f"{letters(count)}\n{letters(count, 1)}"


def grid(side: int) -> str:
    generator = random.Random(side)
    rows = ("".join("#" if x + y > 2 and generator.random() < 0.1 else "." for x in range(side)) for y in range(side))
    return f"{side} {side}\n" + "\n".join(rows)


def graph(nodes: int) -> str:
    generator = random.Random(nodes)
    edges = (f"{edge % nodes} {generator.randrange(nodes)}" for edge in range(3 * nodes))
    return f"{nodes} {3 * nodes}\n" + "\n".join(edges)


def nested(count: int) -> str:
    generator = random.Random(count)
    return "".join(f"({generator.randrange(100)}({generator.randrange(100)}))" for _ in range(count))


def words(count: int) -> str:
    text = letters(3 * count)
    return " ".join(text[start : start + 2 + start % 2] for start in range(0, len(text), 3))


INPUTS: dict[str, tuple[Callable[..., str], object, object]] = {
    "range_count": (str, "17 4242", "-1000000000 1000000000"),
    "sum": (lambda count: numbers(count, 10_000), 200, 200_000),
    "collatz": (str, 30, 10_000),
    "gcd": (str, 60, 50_000),
    "modpow": (str, "10 2003", "5000 40009"),
    "fib": (str, 13, 28),
    "fact": (str, 10, 12),
    "strings": (letters, 100, 200_000),
    "fizzbuzz": (str, 50, 100_000),
    "hanoi": (str, 6, 17),
    "sieve": (str, 200, 30_000),
    "sort": (lambda size: numbers(*size), (25, 10_000), (1000, 10**9)),
    "nqueens": (str, 5, 10),
    "lcs": (two_lines, 10, 300),
    "grid_paths": (grid, 6, 300),
    "flood": (grid, 6, 150),
    "components": (graph, 10, 10_000),
    "dijkstra": (graph, 10, 2000),
    "knapsack": (lambda count: numbers(count, 10_000), 1, 100),
    "digit_sums": (str, 50, 100_000),
    "brackets": (nested, 5, 20_000),
    "word_counts": (words, 10, 20_000),
    "big_sort": (lambda count: numbers(count, 10**6), 20, 100_000),
    "random_access": (str, 30, 100_000),
}


def input_for(name: str, is_large: bool) -> bytes:
    make, small, large = INPUTS[name]
    return (make(large if is_large else small) + "\n").encode()
