"""Writers that state a problem in another language: MiniZinc, XCSP3 or DIMACS."""
