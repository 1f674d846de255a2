"""Records the variables that a CPMpy script declares, to find those that are in no constraint.

CPMpy does not pass those on to CP-SAT. Without a record of them, a variable that has lost its last
constraint could not be told from one that was removed from the script.
"""

import functools
from collections.abc import Iterable
from types import ModuleType
from typing import Any

_declared: set[str] = set()  # the names that the script has given to its variables


def watch_declarations(cpmpy: ModuleType) -> None:
    variable_class = cpmpy.expressions.variables._IntVarImpl  # Booleans are a subclass of this.
    initialise = variable_class.__init__

    @functools.wraps(initialise)
    def call(variable: Any, lb: int, ub: int, name: str | None = None) -> None:
        initialise(variable, lb, ub, name)
        if name and not name.startswith("~"):  # "~b" is the negation of the variable b.
            _declared.add(name)

    variable_class.__init__ = call


def forget_declarations() -> None:
    _declared.clear()


def unconstrained(variables: Iterable[Any]) -> list[str]:
    """The declared names that are not among these variables of a CP-SAT proto."""
    return sorted(_declared - {variable.name for variable in variables})
