"""Makes standard output and error cope with a closed pipe, and with an ASCII-only terminal."""

import codecs
import io
import sys
from typing import Any

_IN_ASCII = {"µ": "u", "≥": ">=", "≤": "<=", "\N{MULTIPLICATION SIGN}": "x", "…": "..."}


class _ClosablePipe(io.FileIO):
    """An output whose reader may close it early, as `head` does.

    Anything written after that is dropped, so that the command finishes with its true exit code.
    """

    exit_when_closed = False  # This is set for a command whose only job is to print.

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            if self.exit_when_closed:
                # Python flushes the stream as it exits, and that write must not raise again.
                self.exit_when_closed = False
                raise SystemExit(0) from None
            return len(data)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """Replace the symbols that the terminal's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    symbols = error.object[error.start : error.end]
    return "".join(_IN_ASCII.get(symbol, "?") for symbol in symbols), error.end


def set_up(only_prints: bool) -> None:
    """Replace `sys.stdout` and `sys.stderr` with streams that survive a closed pipe and unknown
    symbols. A command that `only_prints` exits as soon as its output is closed."""
    codecs.register_error("spell out", _spell_out)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # The stream was closed before Python started.
            continue
        raw = _ClosablePipe(stream.fileno(), "w", closefd=False)
        raw.exit_when_closed = only_prints and name == "stdout"
        text = io.TextIOWrapper(
            io.BufferedWriter(raw), stream.encoding, "spell out", line_buffering=True
        )
        setattr(sys, name, text)
