"""Everything that a check can find. Each type holds its own facts, and puts them into words.

A finding's `kind` says what it means for the verdict. Most types always have the same kind. For the
other types, the code that makes the finding chooses the kind, and the type's docstring says how.

The types are in one file for each subject, and all are used from here, as in `findings.LostPuzzle`.
"""

# ruff: noqa: F403

from compare.regression.findings.base import *
from compare.regression.findings.changed_answers import *
from compare.regression.findings.conditions import *
from compare.regression.findings.memory import *
from compare.regression.findings.own_answers import *
from compare.regression.findings.solutions import *
from compare.regression.findings.times import *
