"""Compiling with numba, and the board's tables in the form that compiled code takes."""

import fcntl
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from solvers.puzzle import Board

Function = TypeVar("Function", bound=Callable[..., Any])
Array = NDArray[Any]

# Argument types, for `entry`.
GRID = numba.typeof(b"")
TABLE = types.uint16[:, ::1]
INT = types.int64


def kernel(function: Function) -> Function:
    """Compile a function as part of the entry that calls it."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


def entry(*arguments: Any) -> Callable[[Function], Function]:
    """Compile a function now, or load it from numba's cache, for these argument types."""

    def compile_now(function: Function) -> Function:
        try:
            dispatcher = numba.njit(cache=True, error_model="numpy")(function)
        except RuntimeError:  # no cache folder is writable
            dispatcher = numba.njit(error_model="numpy")(function)
        with Path(function.__code__.co_filename).open("rb") as source:
            fcntl.flock(source, fcntl.LOCK_EX)  # numba does not lock its cache
            dispatcher.compile(arguments)
        dispatcher.disable_compile()
        return cast(Function, dispatcher)

    return compile_now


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


class Tables(NamedTuple):
    units: Array
    units_of: Array
    peers: Array


@cache
def tables(board: Board) -> Tables:
    return Tables(*(np.array(t, np.uint16) for t in (board.units, board.units_of, board.peers)))
