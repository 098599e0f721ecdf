"""The mean length of all paths through the points."""
from itertools import combinations
from math import sqrt

n = int(input())
points = [tuple(map(int, input().split())) for _ in range(n)]
total = sum(sqrt((ax - bx) ** 2 + (ay - by) ** 2) for (ax, ay), (bx, by) in combinations(points, 2))
print(f"{2 * total / n:.10f}")

# run
# < 3
# < 0 0
# < 1 0
# < 0 1
# > 2.2761423749
