"""It raises as it is imported, for want of a file that was not handed in."""

from my_search import backtrack


def solve(rows):
    return backtrack(rows)
