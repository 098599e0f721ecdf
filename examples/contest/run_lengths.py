"""Run-length encoding."""
from itertools import groupby

print("".join(f"{letter}{len(list(run))}" for letter, run in groupby(input())))

# run
# < aaabccdddd
# > a3b1c2d4
