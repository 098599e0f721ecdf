"""In how many ways do coins of 500, 100 and 50 make the total?"""
a, b, c, total = (int(input()) for _ in range(4))
ways = 0
for large in range(a + 1):
    for middle in range(b + 1):
        rest = total - 500 * large - 100 * middle
        ways += 0 <= rest <= 50 * c
print(ways)

# run
# < 2
# < 2
# < 2
# < 100
# > 2
# run
# < 30
# < 40
# < 50
# < 6000
# > 213
