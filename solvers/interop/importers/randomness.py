"""Makes a script's random data the same on each run, so that it always builds one problem."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from solvers.interop.importers.lines import is_the_users

# A generator that is given no seed draws its seed from this one, not from the operating system.
_entropy = random.Random()


def seed_numpy(numpy_random: ModuleType) -> None:
    numpy_random.bit_generator.randbits = _entropy.getrandbits
    numpy_random.seed(0)


@contextmanager
def repeatable_draws() -> Iterator[None]:
    """Within this block, any generator of `random` or NumPy that gets no seed has a fixed one."""
    _entropy.seed(0)
    random.seed(0)
    if "numpy.random" in sys.modules:
        seed_numpy(sys.modules["numpy.random"])
    of_class, of_module = random.Random.seed, random.seed

    def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        caller = sys._getframe(1)
        if caller.f_back and caller.f_code is random.Random.__init__.__code__:
            caller = caller.f_back
        # Only a generator of the user's own code gets a fixed seed. A library's stays random, since
        # it may be used to name temporary files.
        if a is None and is_the_users(caller.f_code.co_filename):
            a = _entropy.getrandbits(64)
        of_class(generator, a, version)

    random.Random.seed = seed  # type: ignore[method-assign, assignment]
    random.seed = seed.__get__(of_module.__self__)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        random.Random.seed, random.seed = of_class, of_module  # type: ignore[method-assign]
