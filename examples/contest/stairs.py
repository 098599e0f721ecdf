"""Ways up a staircase with broken steps, one or two at a time."""
MOD = 10**9 + 7
n, m = map(int, input().split())
broken = {int(input()) for _ in range(m)}
before, ways = 0, 1
for step in range(1, n + 1):
    before, ways = ways, 0 if step in broken else (before + ways) % MOD
print(ways)

# run
# < 100 2
# < 10
# < 55
# > 634167799
