"""The user's own solver in the format 3 folders, which hold a digest of this very text."""

from sound import solve as sound


def solve(rows):
    return sound(rows)
