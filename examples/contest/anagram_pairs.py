"""How many pairs of the words are anagrams?"""
from collections import Counter

counts = Counter("".join(sorted(input())) for _ in range(int(input())))
print(sum(n * (n - 1) // 2 for n in counts.values()))

# run
# < 5
# < listen
# < silent
# < enlist
# < google
# < gogole
# > 4
