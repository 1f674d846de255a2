"""The problems that solvers get.

Each is a `Problem`: a grid `Puzzle`, a `Model` in our notation, or an `Original` in its owner's
language. Start with problem.py, then read grids.py, model.py and expression.py.
"""
