"""Standard output that neither a closed pipe nor a plain terminal can spoil."""

import codecs
import io
import sys
from typing import Any

_IN_ASCII = {"µ": "u", "≥": ">=", "≤": "<=", "\N{MULTIPLICATION SIGN}": "x", "…": "..."}


class _Unread(io.FileIO):
    """After `| head` has gone, the job still finishes, and its exit code still tells the truth."""

    stops = False  # a command that only prints has nothing left to do

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            if self.stops:
                self.stops = False
                raise SystemExit(0) from None
            return len(data)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    symbols = error.object[error.start : error.end]
    return "".join(_IN_ASCII.get(symbol, "?") for symbol in symbols), error.end


def set_up(only_prints: bool) -> None:
    codecs.register_error("spell out", _spell_out)
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            raw = _Unread(stream.fileno(), "w", closefd=False)
            raw.stops = only_prints and name == "stdout"
            text = io.TextIOWrapper(
                io.BufferedWriter(raw), stream.encoding, "spell out", line_buffering=True
            )
            setattr(sys, name, text)
