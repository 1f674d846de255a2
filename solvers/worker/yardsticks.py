"""Measures the machine's current speed, as the CPU seconds that fixed pieces of work take.

A machine's speed drifts, but a solver's time divided by a yardstick's time drifts far less. Stored
runs are compared in that way, so neither the work nor its order may ever change.
"""

import marshal
import re
import zlib
from collections.abc import Callable
from time import thread_time

_BYTES = bytes(pow(i, 3, 251) % 16 for i in range(1000))
_WORDS = [str(pow(i, 3, 1009)) for i in range(200)]
_OBJECTS = [{"a": i, "b": [i, str(i)]} for i in range(40)]
_NUMBERS, _DIGITS = list(range(300)), bytes(range(81))
_SETTING, _TEXT = re.compile(r"(\w+)\s*=\s*(\d+)"), "alpha = 12, beta=345; " * 20

# These all run in compiled code, since the speed of Python bytecode varies from process to process.
_TIGHT_LOOPS = (
    lambda: zlib.compress(_BYTES, 6),
    lambda: sorted(_WORDS),
    lambda: marshal.loads(marshal.dumps(_OBJECTS)),
)


def _mixed_workload() -> None:
    _ = "%s %d %r %.3f" % ("a", 12, b"x", 1.5)  # noqa: UP031
    dict(zip(_NUMBERS[:20], _NUMBERS))  # noqa: B905
    _ = set(_NUMBERS[:30]) & set(_NUMBERS[10:40])
    ",".join(map(str, _NUMBERS[:20])).split(",")
    sorted(_NUMBERS[:30], key=abs, reverse=True)
    tuple(enumerate(_DIGITS[:20]))
    max(_NUMBERS[:30])
    _TEXT[:60].upper().replace("A", "b").encode()


def measure() -> tuple[float, float, float]:
    """Time the plain, the cold and the warm yardstick.

    The plain one is the geometric mean of three tight loops' times. Another process on the same
    core slows those less than it slows most solvers. The cold one must first fetch its code and
    data into the processor's caches, like a solver that is too large for them. The warm one is
    varied work that is already in the caches.
    """
    product = 1.0
    for work in _TIGHT_LOOPS:
        product *= _again(work)
    plain = product ** (1 / len(_TIGHT_LOOPS))
    return plain, _once(lambda: _SETTING.findall(_TEXT)), _again(_mixed_workload)


def _once(work: Callable[[], object]) -> float:
    start = thread_time()
    work()
    # In a virtual machine the clock may not advance at all, so avoid returning 0.
    return max(thread_time() - start, 1e-6)


def _again(work: Callable[[], object]) -> float:
    work()  # This first run is untimed, and only fills the processor's caches.
    return _once(work)
