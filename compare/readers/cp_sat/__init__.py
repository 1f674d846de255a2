"""Reading the CP-SAT models that `export_to_file` writes, as text or binary.

The module `original` keeps a model unchanged. `translation` turns it into our notation, with the
help of `terms`.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from compare.readers.builder import ScriptFailed, replies_to
from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.entry import Entry
from compare.readers.found import Bad, Found
from compare.readers.streams import MB, Bytes

MAX_BYTES = 512 * MB
_TEXT = re.compile(
    rb'(\xef\xbb\xbf)?(\s|#[^\n]*\n|name: "[^\n]*"\s)*variables\s*:?\s*\{\s*(name|domain):'
)
_ENDING = re.compile(r"\.(pb|pb\.txt|pbtxt|textproto)(\.(gz|xz))?$")


def is_cp_sat(start: bytes, name: str) -> bool:
    """Whether a file is a CP-SAT model. The binary format has no signature, so it is known by its
    name, or by the tag byte of a variable at its start.
    """
    return bool(_TEXT.match(start) or _ENDING.search(name) or start.startswith(b"\x12"))


def read_cp_sat(stream: Bytes, name: str) -> Iterator[Found]:
    data = stream.read(MAX_BYTES + 1)
    if not data.strip():
        yield Bad(0, "it is empty")
    elif len(data) > MAX_BYTES:
        yield Bad(0, f"it is longer than the limit for a CP-SAT model, {MAX_BYTES // MB} MB")
    else:
        try:
            # CP-SAT validates the model in another process, since OR-Tools and HiGHS cannot be
            # loaded into the same one.
            (((_, files, about),),) = replies_to([("read", data)])
        except ScriptFailed as failure:
            yield Bad(0, str(failure))
        else:
            yield Entry(CpSatOriginal.of(files, about), id=_ENDING.sub("", Path(name).name))
