"""Pieces for writing a problem's largest input. An input is a list of lines, and a line is a value or a list of values."""
import random
from collections.abc import Iterable
from string import ascii_lowercase
from typing import TypeVar

Item = TypeVar("Item")

rng = random.Random()
G, K = 10**9, 10**5


def ints(count: int, low: int, high: int) -> list[int]:
    return [rng.randint(low, high) for _ in range(count)]


def distinct(count: int, low: int, high: int) -> list[int]:
    return rng.sample(range(low, high + 1), count)


def rows(count: int, *ranges: tuple[int, int]) -> list[list[int]]:
    return [[rng.randint(*bounds) for bounds in ranges] for _ in range(count)]


def text(length: int, letters: str = ascii_lowercase) -> str:
    return "".join(rng.choices(letters, k=length))


def words(count: int, length: int, letters: str = ascii_lowercase) -> list[str]:
    return [text(length, letters) for _ in range(count)]


def shuffled(items: Iterable[Item]) -> list[Item]:
    found = list(items)
    rng.shuffle(found)
    return found


def spans(count: int, high: int) -> list[list[int]]:
    return [sorted(distinct(2, 1, high)) for _ in range(count)]


def tree(nodes: int) -> list[list[int]]:
    return [[rng.randint(1, node - 1), node] for node in range(2, nodes + 1)]
