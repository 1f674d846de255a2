"""The propagators, one to a file.

Each file's `post` lays out the arguments that its compiled function reads. That function removes
values that are in no solution of its constraint, and returns False if it finds that the constraint
has no solution.

To add a propagator, write its file, and post it in `stating.py`.
"""
