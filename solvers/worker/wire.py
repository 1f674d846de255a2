"""What the engine and a worker say to each other: plain tuples, marshalled, behind a length.

The engine sends a `Recipe`, and gets ("ready", facts) or ("failed", reason). Then it sends
requests, (limit, seconds, [(box, givens), ...]), and gets a `Reply` for each puzzle as it is
finished, then None. Once the seconds are over, the worker starts no further puzzle of the request.
A request with limit 0 is a warm-up.
"""

import marshal
from typing import Any, NamedTuple

from solvers.puzzle import Grid


class Reply(NamedTuple):
    """One solve, timed but not yet judged."""

    failure: str  # "", or the status: timeout, memory, error, unsupported
    wall_s: float
    cpu_s: float
    wait_s: float = 0.0
    yardsticks: tuple[float, float, float] = (0.0, 0.0, 0.0)  # plain, cold, warm
    solutions: tuple[Grid, ...] = ()
    exhausted: bool = False
    partial: Grid | None = None
    counters: dict[str, int] | None = None
    note: str = ""
    peak_bytes: int = 0  # the worker's high-water mark, if this solve raised it
    build_s: float = 0.0  # the part of wall_s spent stating the model; 0 if not known
    peak_mb: float = 0.0  # the most memory held during the solve; 0 if not known


def pack(message: object) -> bytes:
    body = marshal.dumps(message, 2)  # type: ignore[arg-type]  # the quickest version
    return len(body).to_bytes(4, "little") + body


def unpack(buffer: bytearray) -> list[Any]:
    """Take the whole messages off the front of a buffer."""
    messages, start = [], 0
    while (end := start + 4 + int.from_bytes(buffer[start : start + 4], "little")) <= len(buffer):
        messages.append(marshal.loads(buffer[start + 4 : end]))
        start = end
    del buffer[:start]
    return messages
