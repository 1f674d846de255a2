"""Adapters for users' functions and programs, which know nothing of `Puzzle` and `Answer`."""
