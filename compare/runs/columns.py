"""The columns of a run folder's CSV files, in order. Writing and reading both follow these tables.

To add a column, add it at the end of its table with the number of the next format.
"""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from compare.runs import fields

# text   Somebody else's words. They are put on one line, and guarded against spreadsheets.
# code   Our own spelling of something, which needs no guard.
# int    A count.
# float  A measurement.
# exact  An objective's value. It is loaded as a Python int of any size, or a float, or None.
Kind = Literal["text", "code", "int", "float", "exact"]


class Column(NamedTuple):
    kind: Kind
    # This gets the column's value from the object that a line describes. None is written as an
    # empty field.
    value: Callable[[Any], Any]
    since: int = 1  # the format of the run folder that introduced this column
    optional: bool = False  # whether a numeric field may be empty, when it is not known
    digits: str = ".6g"  # how a float is formatted

    @property
    def is_number(self) -> bool:
        return self.kind in ("int", "float")

    @property
    def is_quoted_if_last(self) -> bool:
        """Whether the column's field is put in quotes when it ends a line. The closing quote shows
        that the field was not cut short. Numeric columns from before format 5 are not quoted.
        """
        return self.kind in ("text", "code") or self.since >= 5


def _yardstick(place: int, since: int) -> Column:
    return Column("float", lambda row: row.reply.yardsticks[place] or None, since, True, ".4g")


# The columns of puzzles.csv. Each line describes an `Entry`.
PUZZLE_COLUMNS = {
    "set": Column("text", attrgetter("set")),
    "index": Column("int", attrgetter("index")),
    "shuffle": Column("int", attrgetter("shuffle")),
    "level": Column("text", attrgetter("level")),
    "clues": Column("int", attrgetter("puzzle.clues")),
    "box": Column("code", fields.box),
    "puzzle": Column("code", fields.givens),
    "solution": Column("code", fields.supplied_solution),
    "id": Column("text", attrgetter("id")),
    "rating": Column("text", attrgetter("rating")),
    "author": Column("text", attrgetter("author")),
    "kind": Column("code", attrgetter("puzzle.kind"), since=3),
    "problem": Column("code", fields.key, since=3),
    "sense": Column("code", attrgetter("puzzle.sense"), since=4),
    "formulation": Column("text", attrgetter("formulation"), since=4),
}
# The columns of results.csv. Each line describes a `Row`.
RESULT_COLUMNS = {
    "set": Column("text", attrgetter("entry.set")),
    "index": Column("int", attrgetter("entry.index")),
    "level": Column("text", attrgetter("entry.level")),
    "clues": Column("int", attrgetter("entry.puzzle.clues")),
    "shuffle": Column("int", attrgetter("entry.shuffle")),
    "repeat": Column("int", attrgetter("repeat")),
    "solver": Column("text", attrgetter("solver")),
    "status": Column("code", attrgetter("status")),
    "solutions": Column("int", lambda row: len(row.reply.solutions)),
    "wall_s": Column("float", attrgetter("reply.wall_s")),
    "cpu_s": Column("float", attrgetter("reply.cpu_s")),
    "guesses": Column("int", fields.guesses, optional=True),
    "answer": Column("code", fields.answer),
    "detail": Column("text", attrgetter("detail")),
    "wait_s": Column("float", attrgetter("reply.wait_s")),
    "yardstick_s": _yardstick(0, since=1),
    "host": Column("text", attrgetter("host")),
    "counters": Column("text", fields.other_counters),
    "cold_yardstick_s": _yardstick(1, since=2),
    "warm_yardstick_s": _yardstick(2, since=2),
    "build_s": Column("float", lambda row: row.reply.build_s or None, since=3, optional=True),
    "peak_mb": Column("float", lambda row: row.reply.peak_mb or None, 3, True, digits=".1f"),
    "fault": Column("code", fields.fault_kind, since=3),
    "fault_at": Column("code", fields.fault_places, since=3),
    "witness": Column("code", fields.witness, since=3),
    "id": Column("text", attrgetter("entry.id"), since=4),
    "objective": Column("exact", fields.objective, since=4),
    "bound": Column("exact", fields.bound, since=4),
    "first_s": Column("float", fields.first_s, since=4, optional=True),
    "best_s": Column("float", fields.best_s, since=4, optional=True),
    "formulation": Column("text", attrgetter("entry.formulation"), since=4),
    "solver_seed": Column("int", attrgetter("solver_seed"), since=4, optional=True),
    "caveats": Column("text", attrgetter("reply.caveats"), since=4),
    "given": Column("code", attrgetter("reply.given"), since=5),
}
# The columns of improvements.csv. Each line describes a `CurvePoint`.
IMPROVEMENT_COLUMNS = {
    "set": Column("text", attrgetter("row.entry.set"), since=4),
    "index": Column("int", attrgetter("row.entry.index"), since=4),
    "shuffle": Column("int", attrgetter("row.entry.shuffle"), since=4),
    "repeat": Column("int", attrgetter("row.repeat"), since=4),
    "solver": Column("text", attrgetter("row.solver"), since=4),
    "time_s": Column("float", attrgetter("improvement.time_s"), since=4),
    "objective": Column("exact", attrgetter("improvement.objective"), since=4),
    "bound": Column("exact", attrgetter("improvement.bound"), since=4),
}
# Together these columns identify a row of results.csv.
SOLVE = ["set", "index", "shuffle", "repeat", "solver"]
FORMAT = max(column.since for column in (*PUZZLE_COLUMNS.values(), *RESULT_COLUMNS.values()))


def in_format(columns: Mapping[str, Column], folder_format: int) -> dict[str, Column]:
    """The columns that a folder of this format has."""
    return {name: column for name, column in columns.items() if column.since <= folder_format}
