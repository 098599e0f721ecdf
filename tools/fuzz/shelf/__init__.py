"""A package for random programs to import. Each module says when it runs, so that the order shows."""
print("shelf")
SIZE = 3
