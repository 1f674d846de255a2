"""Compiles this package with numba. Nothing in this file is about constraints.

With NUMBA_DISABLE_JIT=1 in the environment, the whole package runs as plain Python, so `print` and
a debugger work, and every index is checked.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import overload, register_jitable

from solvers.compiled import jit

Function = TypeVar("Function", bound=Callable[..., Any])
Ints = Any  # an array of 64-bit integers; compiled code has only its address

# This is a NumPy integer, since a Python int would grow past 64 bits when it is shifted.
ONE: int = cast(int, np.int64(1))
ALL: int = -ONE  # every bit set

# Compiled code allocates nothing, so it can do without numba's reference counts.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
_CALLED = _OPTIONS | {"error_model": "numpy"}
_INLINED = _CALLED | {"forceinline": True}
_PLAIN: bool = cast(Any, numba.config).DISABLE_JIT
_plain_propagators: list[Callable[[Any, int], bool]] = []


def compiled(function: Function) -> Function:
    """Mark a function to be compiled as soon as some compiled code calls it."""
    return cast(Function, register_jitable(**_CALLED)(function))


def inlined(function: Function) -> Function:
    """Compile a function as `compiled` does, and copy it into each caller."""
    return cast(Function, register_jitable(**_INLINED)(function))


class Struct:
    """A record of numbers and arrays, which compiled code gets as one pointer.

    Passing one pointer is far quicker than passing each field. Python sees what compiled code
    writes into the arrays, but not its changes to the numbers.
    """

    def __init__(self, **fields: Any) -> None:
        self.places = {name: place for place, name in enumerate(type(self).__annotations__)}
        self.memory = np.zeros(len(self.places), np.int64)
        vars(self).update(dict.fromkeys(self.places, 0))
        self.put(**fields)

    def put(self, **fields: Any) -> None:
        vars(self).update(fields)
        for name, value in fields.items():
            is_array = isinstance(value, np.ndarray)
            self.memory[self.places[name]] = value.ctypes.data if is_array else value


def _compile_now(function: Callable[..., Any], **options: bool) -> Any:
    """Compile a function, or load it from the cache. It must take a Struct and then ints."""
    struct, *numbers, _ = get_type_hints(function).values()
    record = types.Record.make_c_struct([(name, jit.INT) for name in struct.__annotations__])
    for name, kind in struct.__annotations__.items():
        if kind is Ints:  # numba can use a pointer in a record, but has no way to declare one
            record.fields[name] = record.fields[name]._replace(type=types.CPointer(jit.INT))
    signature = (record, *[jit.INT for _ in numbers])
    entry = jit.entry(*signature, package=Path(__file__).parent, **_OPTIONS, **options)
    return cast(Any, entry(function)).overloads[signature]


def entry(function: Function) -> Function:
    """Compile a function for Python to call."""
    if _PLAIN:
        return function
    call = _compile_now(function).entry_point
    return cast(Function, lambda struct, *numbers: call(struct.memory, *numbers))


def propagator(function: Callable[[Any, int], bool]) -> int:
    """Compile a propagator, and replace the function by its address, for `run` to call."""
    if _PLAIN:
        _plain_propagators.append(function)
        return len(_plain_propagators) - 1
    result = _compile_now(function, no_cpython_wrapper=True)
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def run(address: int, store: Any, p: int) -> bool:
    return _plain_propagators[address](store, p)


@jit.primitive
def _call(_: Any, address: Any, store: Any, p: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, shape = context.call_conv, (types.boolean, signature.args[1:])
        function = builder.inttoptr(values[0], convention.get_function_type(*shape).as_pointer())
        return convention.call_function(builder, function, *shape, values[1:])[1]

    return types.boolean(jit.INT, store, jit.INT), emit


@overload(run, jit_options=_INLINED)
def _run(address, store, p):  # type: ignore[no-untyped-def]
    return lambda address, store, p: _call(address, store, p)


def _instruction(native: Callable[[int], int]) -> Callable[[Function], Function]:
    """A decorator that makes compiled code call `native` in place of the decorated function."""

    def register(function: Function) -> Function:
        overload(function, jit_options=_INLINED)(lambda bits: native)
        return function

    return register


@_instruction(lambda bits: jit.count(bits))
def count(bits: int) -> int:
    """How many bits are set."""
    return (int(bits) % 2**64).bit_count()


@_instruction(lambda bits: trailing_zeros(bits))
def lowest(bits: int) -> int:
    """The position of the lowest bit that is set."""
    return (int(bits) & -int(bits)).bit_length() - 1


@_instruction(lambda bits: 63 - leading_zeros(bits))
def highest(bits: int) -> int:
    return (int(bits) % 2**64).bit_length() - 1


@inlined
def shifted_down(bits: int, places: int) -> int:
    """Shift the bits right as `>>` does, but fill the top with zeros and not with the sign bit."""
    return int(np.int64(np.uint64(bits) >> np.uint64(places)))
