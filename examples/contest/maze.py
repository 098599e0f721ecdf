"""The shortest way from the top left of a grid to its bottom right."""
from collections import deque

height, width = map(int, input().split())
grid = [input() for _ in range(height)]
distance = [[-1] * width for _ in range(height)]
distance[0][0] = 0
queue = deque([(0, 0)])
while queue:
    y, x = queue.popleft()
    for dy, dx in (0, 1), (1, 0), (0, -1), (-1, 0):
        ny, nx = y + dy, x + dx
        if 0 <= ny < height and 0 <= nx < width and grid[ny][nx] == "." and distance[ny][nx] < 0:
            distance[ny][nx] = distance[y][x] + 1
            queue.append((ny, nx))
print(distance[-1][-1])

# run
# < 3 5
# < ...#.
# < .#.#.
# < .#...
# > 6
