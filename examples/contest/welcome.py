"""Read three numbers and a word; print the sum and the word."""
a = int(input())
b, c = map(int, input().split())
print(a + b + c, input())

# run
# < 1
# < 2 3
# < test
# > 6 test
