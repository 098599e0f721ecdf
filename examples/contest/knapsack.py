"""The most value that fits a weight limit."""
n, limit = map(int, input().split())
best = [0] * (limit + 1)
for _ in range(n):
    weight, value = map(int, input().split())
    for room in range(limit, weight - 1, -1):
        best[room] = max(best[room], best[room - weight] + value)
print(best[limit])

# run
# < 3 8
# < 3 30
# < 4 50
# < 5 60
# > 90
