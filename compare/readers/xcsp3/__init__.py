"""Reading XCSP3, the format of the constraint solver competitions.

`outline` parses the XML, and refuses any element, attribute or text that we would not use.
`declarations` holds the variables, and parses lists and expressions with the help of `operators`.
`statements` unrolls groups and slides, and `constraints` turns each constraint into trees.
`instance` makes a model of those trees, and `original` keeps the file together with that model.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from compare.readers.entry import Entry
from compare.readers.found import Bad, Found
from compare.readers.xcsp3.original import Xcsp3Original
from compare.readers.xcsp3.outline import Refusal

MAX_CHARACTERS = 64 << 20


def is_xcsp3(start: str) -> bool:
    """Whether a file that starts with this text is XCSP, of any version."""
    return start.lstrip().startswith("<") and bool(
        re.search(r"""<(instance|presentation)\s[^<>]*format\s*=\s*["']XCSP""", start)
    )


def read_xcsp3(text: TextIO, name: str) -> Iterator[Found]:
    document = text.read(MAX_CHARACTERS + 1)
    file = Path(name).name
    try:
        if len(document) > MAX_CHARACTERS:
            raise Refusal(1, f"it is longer than the limit for XCSP3, {MAX_CHARACTERS >> 20} MB")
        original = Xcsp3Original.of(document, file)
    except Refusal as refusal:
        yield Bad(*refusal.args)
    else:
        yield Entry(original, id=re.sub(r"(\.(xml|xcsp3?|lzma|xz|gz))+$", "", file), line=1)
