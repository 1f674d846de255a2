"""The algorithms of `elimination` and `tuples` for a `Model`, in plain Python.

On a Sudoku stated as a model, they get the same results as the compiled versions.
"""

CAVEAT = "plain Python on these problems, not compiled"
