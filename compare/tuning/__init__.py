"""Searches for the best options of a solver, and judges the winner on problems that it has not met.

A *configuration* is the given spec with some options changed. An *instance* is a problem with a
seed, and a *trial* is one configuration's solve of one instance. Read the files in this order:

    space.py        the values that may be tried
    holdout.py      which problems and seeds the search may use
    ledger.py       the results of all trials: their costs, and which configurations were wrong
    proposals.py    which configuration to try next
    tuner.py        the races, and the stages of a tuning within its budget
    conclusion.py   the verdict on the held-out pairs

Those files start no process and read no clock, so they can be run on made-up times. The following
files do the rest:

    lane.py         a worker whose options change, and whose solve can be cut off
    runner.py       keeps the lanes busy with trials, and stores their rows
    stored.py       rebuilds a ledger from a run folder
"""
