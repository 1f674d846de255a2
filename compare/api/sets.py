"""`compare sets` from Python: list, show, fetch and generate problems."""

from pathlib import Path
from typing import Any

from compare.api.arguments import as_list, checking_arguments, with_keywords
from compare.api.generating import generate_lines
from compare.errors import BadInput
from compare.flags import AnyPath, Names
from compare.puzzles.choice import NOT_FOR_LISTING, Selection
from compare.puzzles.formats import GeneratedFormat, ShownFormat
from compare.puzzles.sets import catalogue, named
from compare.puzzles.writing import selection_as_text
from compare.text import warn

__all__ = ["catalogue", "fetch", "generate", "show"]


@checking_arguments
@with_keywords(Selection, without=NOT_FOR_LISTING)
def show(
    sets: Names = (), files: Names = (), *, format: ShownFormat = ShownFormat.LINES, **flags: Any
) -> str:
    """What `compare sets show` prints. `format` is "lines", "json", "xcsp3" or "minizinc"."""
    selection = Selection.whole(sets=sets, files=files, **flags)
    return "".join(selection_as_text(selection, format, warn))


@checking_arguments
def fetch(names: Names) -> list[Path]:
    """Download public sets now, and return their files."""
    wanted = [named(name) for name in as_list(names)]
    return [known.fetch(warn) for known in wanted]


@checking_arguments
def generate(
    *,
    count: int = 10,
    size: int | None = None,
    level: str | None = None,
    seed: int = 0,
    format: GeneratedFormat = GeneratedFormat.LINES,
    out: AnyPath | None = None,
) -> str:
    """Fresh puzzles, as "lines" or "csv". With `out`, the text is also written to that new file."""
    if out and Path(out).exists():
        raise BadInput(f"{out} exists already; choose another --out")
    if out and not Path(out).parent.is_dir():
        raise BadInput(f"cannot write {out}: there is no folder {Path(out).parent}")
    text = "".join(generate_lines(count, size, level, seed, format, warn))
    if out:
        Path(out).write_text(text)
    return text
