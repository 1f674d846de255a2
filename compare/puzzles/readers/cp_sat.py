"""Reading the files that CP-SAT's `export_to_file` writes, as text or binary."""

import importlib.util
import re
from collections.abc import Iterator
from pathlib import Path

from compare.errors import BadInput, CannotRun
from compare.puzzles.builder import build
from compare.puzzles.entry import Entry
from compare.puzzles.readers.cells import Bad, Found
from compare.puzzles.readers.streams import MB, Bytes

MAX_BYTES = 256 * MB
_TEXT = re.compile(
    rb'(\xef\xbb\xbf)?(\s|#[^\n]*\n|name: "[^\n]*"\s)*variables\s*:?\s*\{\s*(name|domain):'
)
_ENDING = re.compile(r"\.(pb|pb\.txt|pbtxt|textproto)(\.(gz|xz))?$")


def is_cp_sat(start: bytes, name: str) -> bool:
    """The binary form has no mark of its own, unless it opens with a variable."""
    return bool(_TEXT.match(start) or _ENDING.search(name) or start.startswith(b"\x12"))


def read_cp_sat(stream: Bytes, name: str) -> Iterator[Found]:
    if importlib.util.find_spec("ortools") is None:
        raise CannotRun(f"{name} is a CP-SAT model, which needs OR-Tools: pip install ortools")
    if len(data := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
        yield Bad(0, f"it is longer than the limit for a CP-SAT model, {MAX_BYTES // MB} MB")
        return
    is_text = b"\x12" not in data  # which starts each variable in the binary form
    try:
        (((model, _),),) = build({name: ["exported", is_text]}, data)
    except BadInput as error:
        yield Bad(0, str(error).removeprefix(f"{name}: "))
    else:
        model.as_model().id = title = _ENDING.sub("", Path(name).name)
        yield Entry(model, id=title)
