"""Two players take the best card in turn. By how much does the first win?"""
input()
cards = sorted(map(int, input().split()), reverse=True)
print(sum(cards[::2]) - sum(cards[1::2]))

# run
# < 4
# < 20 18 2 18
# > 18
