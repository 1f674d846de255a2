"""Writers that state a problem in another language: MiniZinc or XCSP3."""
