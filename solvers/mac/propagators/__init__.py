"""The propagators, one to a file. Each file's `post` lays out the arguments that its compiled
function reads. That function removes values that are in no solution of its constraint, and returns
False if it finds that there is none.

To add one, write its file, and post it in `stating.py`.
"""
