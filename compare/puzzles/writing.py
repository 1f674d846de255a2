"""Puzzles as text that the readers read again."""

import json
from collections.abc import Iterator

from compare.errors import BadInput
from compare.puzzles.entry import Entry
from solvers.formats.xcsp3 import to_xcsp3


def write(entries: Iterator[Entry], format: str) -> Iterator[str]:
    """`format` is "lines", "json" or "xcsp3"."""
    for entry in entries:
        if format == "xcsp3":
            yield _only_instance(entry, entries)
        elif format == "lines" and entry.puzzle.form == "classic":
            yield f"{entry.puzzle}\n"
        else:  # the cells alone would lose the rules
            yield _json_line(entry)


def _json_line(entry: Entry) -> str:
    about = {"id": entry.id, "level": entry.level, "rating": entry.rating, "author": entry.author}
    about["formulation"] = entry.formulation
    data = {key: text for key, text in about.items() if text} | entry.puzzle.as_json()
    if entry.solution:
        data["solution"] = entry.puzzle.answer_text(entry.solution)  # type: ignore[arg-type]
    return json.dumps(data, separators=(",", ":")) + "\n"


def _only_instance(entry: Entry, others: Iterator[Entry]) -> str:
    if next(others, None):
        raise BadInput("an XCSP3 file holds one problem, and there are several; add --index N")
    try:
        return to_xcsp3(entry.puzzle)
    except ValueError as error:
        raise BadInput(f"{entry.file}: {error}") from None
