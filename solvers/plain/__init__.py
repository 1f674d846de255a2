"""The algorithms of `elimination` and `tuples` for a `Model`, in plain Python.

On a Sudoku stated as a model, they reach what their compiled twins reach.
"""

CAVEAT = "plain Python on these problems, not compiled"
