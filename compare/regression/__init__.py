"""Whether a new version of a solver is wrong, slower or larger: for `gate`, `history` and `check`.

All three commands use the one comparison of two versions in comparison.py. A gate makes one, a
history makes one for each commit, and a check makes one for each solver or pair that it is given.

    verdicts.py     what can be concluded, and the exit codes
    findings/       everything that can be found, each with its sentence
    judgement.py    the verdict on a whole run folder; start here
    comparison.py   one version against another, which is put together from the next three
    correctness.py  the faults in one version's own answers
    answers.py      what the old version answered, and the new one does not, or not as well
    speed.py        whether the new version is slower
    models.py       how the versions' own models differ, as the run folder stores it
    history.py      the comparisons of a series of commits

The other files hold the tables and the statistics that those use.
"""
