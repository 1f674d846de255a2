"""Compiling with numba, and keeping the compiled code for the next process."""

import fcntl
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core import event
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from solvers.compiled.cache import COMPILING, compiled_folder

Function = TypeVar("Function", bound=Callable[..., Any])
Array = NDArray[Any]

# Argument types, for `entry`.
GRID = numba.typeof(b"")
TABLE = types.uint16[:, ::1]
INT = types.int64


def kernel(function: Function) -> Function:
    """Mark a function to be compiled inline, as part of the `entry` function that calls it."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


def entry(
    *arguments: Any, package: Path = Path(__file__).parent, **options: Any
) -> Callable[[Function], Function]:
    """Compile a function now, or load it from numba's cache, for these argument types.

    `package` is the folder that holds all the code that the function calls. `options` are passed on
    to numba.
    """

    def compile_now(function: Function) -> Function:
        with _without_blas():
            # This step takes most of the loading time, so it is done before the cache is locked.
            cpu_target.target_context.refresh()
        with _cached_source(Path(function.__code__.co_filename), package) as copy:
            if copy:
                function.__code__ = function.__code__.replace(co_filename=str(copy))
            dispatcher = numba.njit(cache=bool(copy), error_model="numpy", **options)(function)
            with event.install_listener("numba:compile", _Announcer()):
                dispatcher.compile(arguments)
        dispatcher.disable_compile()
        return cast(Function, dispatcher)

    return compile_now


@contextmanager
def _without_blas() -> Iterator[None]:
    """Hide SciPy's linear algebra while numba sets itself up.

    numba imports that module only to see whether it is there, which takes about half of a worker's
    start-up. Our solvers do not use it, and numba looks for it again when it compiles code that
    does.
    """
    name = "scipy.linalg.cython_blas"
    modules: dict[str, Any] = sys.modules
    modules.setdefault(name, None)  # Importing a module whose entry is None raises ImportError.
    try:
        yield
    finally:
        if modules[name] is None:
            del modules[name]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Prints a notice when compilation first begins, but not when code comes from the cache."""

    has_spoken = False

    def on_start(self, event: event.Event) -> None:
        if not _Announcer.has_spoken:
            _Announcer.has_spoken = True
            print(COMPILING, file=sys.stderr, flush=True)

    def on_end(self, event: event.Event) -> None:
        pass


@contextmanager
def _cached_source(source: Path, package: Path) -> Iterator[Path | None]:
    """Yield a locked copy of a source file, beside which numba will keep its cache.

    If there is no folder to write to, yield None.

    numba checks only the file of an `entry` function for changes, and would miss a change to a
    `kernel` in another file. So the copy's folder is named after a hash of all the code in the
    package. Checkouts and environments with the same code then share one folder, and compile once.
    """
    for root in (compiled_folder(), source.with_name("__pycache__")):
        copy = Path(root, _version(package), source.name).absolute()
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            file = copy.open("ab")  # NFS locks only a file that is open for writing
        except OSError:
            continue
        with file:
            with suppress(OSError):  # some network file systems have no locks at all
                fcntl.flock(file, fcntl.LOCK_EX)  # numba does not lock its cache
            if not copy.stat().st_size:
                file.write(source.read_bytes())
                file.flush()
            yield copy
        return
    yield None


@cache
def _version(package: Path) -> str:
    sources = b"".join(map(Path.read_bytes, [Path(__file__), *sorted(package.rglob("*.py"))]))
    return f"{hashlib.sha256(sources).hexdigest()[:16]}-numba{numba.__version__}"


def primitive(typer: Callable[..., Any]) -> Any:
    """Declare a function whose body is LLVM instructions."""
    return intrinsic(typer)


@primitive
def count(_: Any, mask: Any) -> Any:
    """The number of bits set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return INT(INT), emit


@kernel
def lowest(mask: int) -> int:
    """The position of the lowest bit set."""
    return int(trailing_zeros(np.int64(mask)))
