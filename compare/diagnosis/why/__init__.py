"""`compare why`: the cause of "no solution", or of a solver's wrong answer.

Read it in this order:

    investigation                       the steps, and how they share the time
    oracle, conflicts, confirming       a minimal conflict, and its check by a second engine
    dropping                            the fewest constraints to drop
    wrong_answers                       the switches of a solver that is wrong, and a small example
    bug_report, anonymous, scripts      the files of `--out`
"""
