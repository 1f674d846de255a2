"""Making problems from a seed: puzzles for the named sets, and odd cases for the fuzzer.

A puzzle is called proper if it has exactly one solution.
"""
