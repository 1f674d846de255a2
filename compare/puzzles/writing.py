"""Puzzles as text that the readers read again."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from compare.errors import BadInput
from compare.readers.entry import Entry
from solvers import Problem
from solvers.contract import Unsupported
from solvers.interop.writers.minizinc import to_minizinc
from solvers.interop.writers.xcsp3 import to_xcsp3
from solvers.problems.model import ABOUT

WRITERS = {"xcsp3": ("an XCSP3", to_xcsp3), "minizinc": ("a MiniZinc", to_minizinc)}


def write(entries: Iterator[Entry], format: str, warn: Callable[[str], None]) -> Iterator[str]:
    """`format` is "lines", "json", or one of `WRITERS`."""
    for entry in entries:
        if format in WRITERS:
            yield _only_instance(entry, entries, format)
            if format == "xcsp3" and (helpers := entry.puzzle.as_model().helpers):
                warn(
                    f"XCSP3 cannot mark helpers, such as {helpers[0]}. In this file their values "
                    "tell solutions apart, so a count can be higher."
                )
        elif format == "lines" and entry.puzzle.form == "classic":
            yield f"{entry.puzzle}\n"
        else:  # the cells alone would lose the rules
            yield _json_line(entry)


def _json_line(entry: Entry) -> str:
    about = {"id": entry.id, "level": entry.level, "rating": entry.rating, "author": entry.author}
    about["formulation"] = entry.formulation
    data = {key: text for key, text in about.items() if text} | _stated(entry.puzzle)
    if entry.solution:
        data["solution"] = entry.puzzle.answer_text(entry.solution)
    return json.dumps(data, separators=(",", ":")) + "\n"


def _stated(problem: Problem) -> dict[str, Any]:
    """As `as_json`, but a long table stands once, under "tables", however often it is used."""
    if problem.variant:
        return problem.as_json()
    model = problem.as_model()
    about = {key: getattr(model, key) for key in ABOUT if getattr(model, key)}
    return about | dict(json.loads(model.key))


def _only_instance(entry: Entry, others: Iterator[Entry], format: str) -> str:
    kind, writer = WRITERS[format]
    if next(others, None):
        raise BadInput(f"{kind} file holds one problem, and there are several; add --index N")
    try:
        return writer(entry.puzzle)
    except (ValueError, Unsupported) as error:
        raise BadInput(f"{entry.file}: {error}") from None
