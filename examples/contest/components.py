"""How many groups do the friendships make?"""
n, m = map(int, input().split())
leader = list(range(n + 1))


def find(person):
    while leader[person] != person:
        leader[person] = leader[leader[person]]
        person = leader[person]
    return person


for _ in range(m):
    a, b = (find(int(word)) for word in input().split())
    leader[a] = b
print(len({find(person) for person in range(1, n + 1)}))

# run
# < 6 3
# < 1 2
# < 2 3
# < 5 6
# > 3
