"""The files of a run folder, and how text and grids are written in them."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from struct import Struct

from compare.errors import CannotRun
from compare.text import one_line
from solvers import Grid
from solvers.problems.board import MAX_SIZE, MIN_SIZE, format_grid

MANIFEST, PUZZLES, RESULTS = "run.json", "puzzles.csv", "results.csv"
IMPROVEMENTS = "improvements.csv"  # This file exists only if some problem has an objective.
# This file exists only if the versions of a gate or a history have built their own models.
MODELS = "models.json"
RECORD = (MANIFEST, PUZZLES, RESULTS, IMPROVEMENTS, MODELS)  # The report is made from these.
SUMMARY, REPORT = "summary.csv", "report.html"

_ROWS = {size * size: Struct(f"{size}s" * size).unpack for size in range(MIN_SIZE, MAX_SIZE + 1)}


def grid_field(grid: Grid | None) -> str:
    """A grid as a CSV field. Its rows are joined by `/`, so that it is not taken for a number."""
    return b"/".join(_ROWS[len(grid)](format_grid(grid).encode())).decode() if grid else ""


def inert(text: str) -> str:
    """Put `'` before a text that a spreadsheet could take for a formula. Loading a run removes the
    `'` again.
    """
    return f"'{text}" if text.startswith(tuple("=+-@'")) else text


@lru_cache(4096)
def text_field(text: str) -> str:
    """A text as a CSV field without line breaks. Each row is then one line, so a row that was cut
    short is easy to find.
    """
    text = inert(one_line(text, 1500))
    return quoted(text) if any(c in text for c in ',";') else text


def quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CannotRun(f"could not make {folder}: {error.strerror}") from None


def write_whole(path: Path, parts: Iterable[str]) -> None:
    """Write a file so that it is there in full or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            stream.writelines(parts)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise CannotRun(f"could not write {path}: {error.strerror}") from None
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)
