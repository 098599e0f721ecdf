"""Dijkstra's distances from town 1."""
import sys
from heapq import heappop, heappush

input = sys.stdin.readline
n, m = map(int, input().split())
roads = [[] for _ in range(n)]
for _ in range(m):
    a, b, length = map(int, input().split())
    roads[a - 1].append((b - 1, length))
distance = [float("inf")] * n
heap = [(0, 0)]
while heap:
    reached, town = heappop(heap)
    if reached < distance[town]:
        distance[town] = reached
        for other, length in roads[town]:
            heappush(heap, (reached + length, other))
print(*distance)

# run
# < 5 5
# < 1 2 7
# < 1 3 2
# < 3 2 3
# < 2 4 1
# < 3 4 9
# > 0 5 2 6 inf
