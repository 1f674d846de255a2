"""Cutting a problem down while some verdict holds.

`minimal` does all the searching. To explain "no solution", the verdict is that there still is none.
To report a solver's bug, in `why` and in `fuzz`, the verdict is that the solver still fails in the
same way.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from compare.diagnosis.parts import Parts, Subproblem
from solvers import Problem

Item = TypeVar("Item")

MAX_VALUES = 1000  # A domain with more values than this is not shrunk.


def minimal(items: Sequence[Item], holds: Callable[[list[Item]], bool]) -> list[Item]:
    """A subset of the items for which `holds` is true, but false if any one more is left out.

    This is delta debugging. It tries to leave out all the items at once, then each half, each
    quarter and so on, and in the end one at a time until no more can go. Earlier items are tried
    first.
    """
    kept = list(items)
    size = len(kept)  # the number of items that are left out together
    while kept:
        before = len(kept)
        start = 0
        while start < len(kept):
            fewer = kept[:start] + kept[start + size :]
            if holds(fewer):
                kept = fewer
            else:
                start += size
        if size == 1 and len(kept) == before:
            break
        size = max(1, min(size, len(kept)) // 2)
    return kept


class Shrinking:
    """Shrinks a problem, in its own language, for as long as `holds` is true of it.

    `smallest` is always the smallest subproblem so far, so it can be read even after `holds` has
    raised an exception.
    """

    def __init__(self, parts: Parts, start: Subproblem, holds: Callable[[Problem], bool]) -> None:
        self.parts = parts
        self.smallest = start
        self.holds = holds
        self.verdicts: dict[str, bool] = {}  # the result of `holds`, by each problem's key

    def run(self) -> None:
        """Try to remove each kind of part in turn. This is repeated until nothing more can be
        removed, since one removal may allow another.
        """
        before = None
        while before != self.smallest:
            before = self.smallest
            self.remove_constraints()
            minimal(self.smallest.extras, lambda kept: self.accepts(extras=kept))
            minimal(self.smallest.variables, lambda kept: self.accepts(variables=kept))
            for variable in self.parts.present(self.smallest):
                self.remove_values(variable)

    def remove_constraints(self) -> None:
        """Remove whole lines first, and then single constraints."""
        rules = self.parts.rules.intersection(self.smallest.constraints)

        def accepts(constraints: list[int]) -> bool:
            return self.accepts(constraints=sorted([*rules, *constraints]))

        def removable() -> list[int]:
            return [each for each in self.smallest.constraints if each not in rules]

        lines = list(self.parts.by_line(removable()).values())
        minimal(lines, lambda kept: accepts([each for line in kept for each in line]))
        minimal(removable(), accepts)

    def remove_values(self, variable: int) -> None:
        def accepts(values: list[int]) -> bool:
            if not values:
                return False
            return self.accepts(domains={**self.smallest.domains, variable: values})

        values = self.smallest.domains.get(variable) or self.parts.values(variable)
        if len(values) <= MAX_VALUES:
            minimal(values, accepts)

    def accepts(self, **changes: object) -> bool:
        """Try these changes to `smallest`. Keep them, and return True, if `holds` is still true."""
        smaller = replace(self.smallest, **changes)  # type: ignore[arg-type]
        try:
            problem = self.parts.original(smaller)
        except ValueError:  # What is left is no valid problem.
            return False
        if problem.key not in self.verdicts:
            self.verdicts[problem.key] = self.holds(problem)
        if self.verdicts[problem.key]:
            self.smallest = smaller
        return self.verdicts[problem.key]


def shrunk(parts: Parts, holds: Callable[[Problem], bool]) -> Problem:
    """A smaller problem of which `holds` is still true."""
    shrinking = Shrinking(parts, parts.whole, holds)
    shrinking.run()
    if shrinking.smallest == parts.whole:
        return parts.problem
    return parts.original(shrinking.smallest)
