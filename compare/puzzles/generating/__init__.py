"""Seeded problems: graded puzzles for sets, and traps and random models to test a solver."""
