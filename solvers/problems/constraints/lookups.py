"""Constraints that look a value up: in a table with wildcards, a matrix, or a list of powers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from solvers.problems.building import all_of, any_of, choice, element, product, relation, total
from solvers.problems.constraints.base import Global, GlobalNumber, Trees
from solvers.problems.expression import Bounds, Node, Rows, Tree

HUGE_EXPONENT = 64  # From this exponent on, only -1, 0 and 1 have powers within a model's limits.


class ShortTable(Global):
    """The items match a row of a table, in which a wildcard matches any value."""

    signature = "short_table([xs], [(value, ...), ...])"
    spelling = "{} in {}"

    def decompose(self, xs: Trees, rows: Rows) -> Iterator[Tree]:
        """Split the table into ordinary tables, one of which must match.

        Rows with wildcards in the same columns form an ordinary table of the other columns.
        """
        tables = defaultdict(set)
        for row in rows:
            columns = tuple(column for column, value in enumerate(row) if value is not None)
            tables[columns].add(tuple(row[column] for column in columns))
        yield any_of(
            Node("in", tuple(xs[column] for column in columns), frozenset(part)) if columns else 1
            for columns, part in sorted(tables.items())
        )


class MatrixElement(GlobalNumber):
    """The item of a matrix at a row and a column."""

    signature = "matrix_element([[rows]], row, column)"
    spelling = "{}[{}][{}]"

    @staticmethod
    def limits(rows: Sequence[Sequence[Bounds]], *_: Bounds) -> Bounds:
        ends = [end for row in rows for item in row for end in item] or [0]
        return min(ends), max(ends)

    def is_ordinary(self, *args: Any) -> bool:
        rows, row, column = args
        if len({len(items) for items in rows}) != 1:
            return False
        return self.within(row, 0, len(rows) - 1) == self.within(column, 0, len(rows[0]) - 1) == 1

    def value(self, rows: Sequence[Trees], row: Tree, column: Tree) -> Tree:
        """Join the rows into one list, and index that list.

        A column that is out of range gives the index -1, so that the value is undefined.
        """
        widths = [len(items) for items in rows] or [0]
        if len(set(widths)) == 1:
            first = product(widths[0], row)
            inside = self.within(column, 0, widths[0] - 1)
        else:
            first = element(accumulate(widths[:-1], initial=0), row)
            inside = all_of([self.within(column, 0), relation(column, "<", element(widths, row))])
        items = [item for items in rows for item in items]
        return element(items or [0], choice(inside, total([first, column]), -1))


class Power(GlobalNumber):
    """`base ** exponent`, which is undefined for a negative exponent."""

    signature = "power(base, exponent)"
    spelling = "{} ** {}"

    @staticmethod
    def limits(base: Bounds, exponent: Bounds) -> Bounds:
        most = max(1, -base[0], base[1]) ** min(max(0, exponent[1]), HUGE_EXPONENT)
        return -most if base[0] < 0 else 0, most

    def is_ordinary(self, *args: Any) -> bool:
        return self.within(args[1], 0) == 1

    def value(self, base: Tree, exponent: Tree) -> Tree:
        _, last = self.bounds(exponent)
        if last >= HUGE_EXPONENT:
            # The base is -1, 0 or 1, so any exponent from 2 up acts as 2 or 3 does.
            parity = total([2, Node("%", (exponent, 2))])
            exponent = choice(relation(exponent, "<", 2), exponent, parity)
            last = 3
        elif isinstance(exponent, int) and exponent >= 0:
            return _raised(base, exponent)
        return element([_raised(base, n) for n in range(max(0, last) + 1)], exponent)


def _raised(base: Tree, exponent: int) -> Tree:
    if exponent < 2:
        return base if exponent else 1
    return product(_raised(base, exponent // 2), _raised(base, exponent - exponent // 2))
