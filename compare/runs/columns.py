"""The columns of a run folder's CSV files, in order, each with the format that introduced it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

# text: somebody else's words, guarded against spreadsheets. code: our own spelling, never guarded.
# exact: an objective's value, loaded as a Python int of any size or as a float; None if empty.
Kind = Literal["text", "code", "int", "float", "exact"]


class Column(NamedTuple):
    kind: Kind
    since: int = 1
    optional: bool = False  # of a number: it is empty where it is not known

    @property
    def is_number(self) -> bool:
        return self.kind in ("int", "float")


PUZZLE_COLUMNS = {
    "set": Column("text"),
    "index": Column("int"),
    "shuffle": Column("int"),
    "level": Column("text"),
    "clues": Column("int"),
    "box": Column("code"),
    "puzzle": Column("code"),
    "solution": Column("code"),
    "id": Column("text"),
    "rating": Column("text"),
    "author": Column("text"),
    "kind": Column("code", since=3),
    "problem": Column("code", since=3),
    "sense": Column("code", since=4),
    "formulation": Column("text", since=4),
}
RESULT_COLUMNS = {
    "set": Column("text"),
    "index": Column("int"),
    "level": Column("text"),
    "clues": Column("int"),
    "shuffle": Column("int"),
    "repeat": Column("int"),
    "solver": Column("text"),
    "status": Column("code"),
    "solutions": Column("int"),
    "wall_s": Column("float"),
    "cpu_s": Column("float"),
    "guesses": Column("int", optional=True),
    "answer": Column("code"),
    "detail": Column("text"),
    "wait_s": Column("float"),
    "yardstick_s": Column("float", optional=True),
    "host": Column("text"),
    "counters": Column("text"),
    "cold_yardstick_s": Column("float", since=2, optional=True),
    "warm_yardstick_s": Column("float", since=2, optional=True),
    "build_s": Column("float", since=3, optional=True),
    "peak_mb": Column("float", since=3, optional=True),
    "fault": Column("code", since=3),
    "fault_at": Column("code", since=3),
    "witness": Column("code", since=3),
    "id": Column("text", since=4),
    "objective": Column("exact", since=4),
    "bound": Column("exact", since=4),
    "first_s": Column("float", since=4, optional=True),
    "best_s": Column("float", since=4, optional=True),
    "formulation": Column("text", since=4),
    "solver_seed": Column("int", since=4, optional=True),
    "caveats": Column("text", since=4),
    "given": Column("code", since=5),
}
SOLVE = ["set", "index", "shuffle", "repeat", "solver"]  # names a row of results.csv
IMPROVEMENT_COLUMNS = {name: RESULT_COLUMNS[name] for name in SOLVE} | {
    "time_s": Column("float", since=4),
    "objective": Column("exact", since=4),
    "bound": Column("exact", since=4),
}
FORMAT = max(column.since for column in (*PUZZLE_COLUMNS.values(), *RESULT_COLUMNS.values()))


def in_format(columns: Mapping[str, Column], folder_format: int) -> dict[str, Column]:
    """Those that a folder of this format has."""
    return {name: column for name, column in columns.items() if column.since <= folder_format}
