"""Writing problems as text, in formats that our readers can read again."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from compare.errors import BadInput
from compare.puzzles.choice import Selection
from compare.puzzles.formats import ShownFormat
from compare.puzzles.selection import sources, translated
from compare.readers.entry import Entry
from solvers import Problem
from solvers.contract import Unsupported
from solvers.interop.writers.minizinc import to_minizinc
from solvers.interop.writers.xcsp3 import to_xcsp3
from solvers.problems.model import ABOUT

# These formats hold one problem in a file. Each has its name for messages, and its writer.
WRITERS: dict[str, tuple[str, Callable[[Problem], str]]] = {
    ShownFormat.XCSP3: ("an XCSP3", to_xcsp3),
    ShownFormat.MINIZINC: ("a MiniZinc", to_minizinc),
}


def selection_as_text(
    selection: Selection, format: ShownFormat, warn: Callable[[str], None]
) -> Iterator[str]:
    """The text of each problem of a selection. An original is written as its translation."""
    entries = (translated(entry) for _, chosen in sources(selection, warn) for entry in chosen)
    return write(entries, format, warn)


def write(
    entries: Iterator[Entry], format: ShownFormat, warn: Callable[[str], None]
) -> Iterator[str]:
    for entry in entries:
        if format in WRITERS:
            yield _only_instance(entry, entries, format)
            helpers = entry.puzzle.as_model().helpers
            if format == ShownFormat.XCSP3 and helpers:
                warn(
                    f"XCSP3 cannot mark helpers, such as {helpers[0]}. In this file their values "
                    "tell solutions apart, so a count can be higher."
                )
        elif format == ShownFormat.LINES and entry.puzzle.form == "classic":
            yield f"{entry.puzzle}\n"
        else:  # JSON keeps a problem's rules, which a line of cells would lose.
            yield _json_line(entry)


def _json_line(entry: Entry) -> str:
    about = {
        "id": entry.id,
        "level": entry.level,
        "rating": entry.rating,
        "author": entry.author,
        "formulation": entry.formulation,
    }
    data = {key: text for key, text in about.items() if text} | _compact_json(entry.puzzle)
    if entry.solution:
        data["solution"] = entry.puzzle.answer_text(entry.solution)
    return json.dumps(data, separators=(",", ":")) + "\n"


def _compact_json(problem: Problem) -> dict[str, Any]:
    """Like `as_json`, but a long table that is used often is written once, under "tables"."""
    if problem.variant:
        return problem.as_json()
    model = problem.as_model()
    about = {key: getattr(model, key) for key in ABOUT if getattr(model, key)}
    return about | dict(json.loads(model.key))


def _only_instance(entry: Entry, others: Iterator[Entry], format: ShownFormat) -> str:
    name, writer = WRITERS[format]
    if next(others, None):
        raise BadInput(f"{name} file holds one problem, and there are several; add --index N")
    try:
        return writer(entry.puzzle)
    except (ValueError, Unsupported) as error:
        raise BadInput(f"{entry.file}: {error}") from None
