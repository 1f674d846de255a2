"""A numba type for sixteen 32-bit lanes, with the operators of an int.

It maps onto LLVM's portable vectors, which become one register with AVX-512, two with AVX2, and
four with SSE or NEON. If one operand of an operator is an int, it is copied into every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from solvers.compiled.jit import INT, primitive

Vector = Any
Address = int
I1, I8, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))
LANES = ir.VectorType(I32, 16)
BYTES = ir.VectorType(I8, 32)
BAND_BYTES = ir.VectorType(I8, 27)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Vector")


VECTOR = VectorType()
register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, LANES))


def instruction(result: Any, build: Callable[..., Any]) -> Any:
    """Make a function that compiled code can call, and that returns the type `result`.

    `build(builder, *arguments)` emits the function's LLVM instructions.
    """

    def typer(_: Any, *kinds: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = [
                context.cast(builder, value, kind, INT)
                if isinstance(kind, types.Integer)
                else value
                for value, kind in zip(cgutils.unpack_tuple(builder, packed[0]), kinds, strict=True)
            ]
            built = build(builder, *values)
            return context.get_dummy_value() if result == types.none else built

        return result(types.StarArgTuple.from_types(kinds)), emit

    return primitive(typer)


def _splat(builder: Any, value: Any, shape: Any = LANES) -> Any:
    if value.type == shape:
        return value
    first = builder.insert_element(shape(None), builder.trunc(value, shape.element), I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, shape.count)(None))


def _define(operators: list[Any], name: str) -> None:
    apply = instruction(VECTOR, lambda b, x, y: getattr(b, name)(_splat(b, x), _splat(b, y)))
    for symbol in operators:
        overload(symbol, jit_options={"forceinline": True})(
            lambda x, y: (lambda x, y: apply(x, y)) if VECTOR in (x, y) else None
        )


_define([operator.and_, operator.iand], "and_")
_define([operator.or_, operator.ior], "or_")
_define([operator.xor, operator.ixor], "xor")
_define([operator.add, operator.iadd], "add")
_define([operator.sub], "sub")
_define([operator.lshift], "shl")
_define([operator.rshift], "lshr")
overload(operator.invert, jit_options={"forceinline": True})(
    lambda x: (lambda x: x ^ -1) if x == VECTOR else None
)


def constant(lanes: list[int]) -> Any:
    """Make a compiled function that returns the constant vector `lanes`."""
    return instruction(VECTOR, lambda b: LANES(lanes))


def shuffle(source: Callable[[int], int]) -> Any:
    """Make a compiled function that rearranges a vector: lane i gets lane `source(i)`."""
    return instruction(
        VECTOR, lambda b, x: b.shuffle_vector(x, x, LANES([source(i) for i in range(16)]))
    )


def _mask(builder: Any, x: Any, y: Any) -> Any:
    equal = builder.icmp_unsigned("==", x, _splat(builder, y, x.type))
    return builder.zext(builder.bitcast(equal, ir.IntType(x.type.count)), I64)


def _at(builder: Any, address: Any, shape: Any) -> Any:
    return builder.inttoptr(address, shape.as_pointer())


def _find(builder: Any, address: Any, byte: Any) -> Any:
    band = builder.load(_at(builder, address, BAND_BYTES), align=1)
    return _mask(builder, builder.shuffle_vector(band, BAND_BYTES([-1] * 27), _first(32)), byte)


def _spell(builder: Any, address: Any, *planes: Any) -> None:
    # This is 32 bytes wide and not 27, because for AVX2 LLVM cannot turn 27 bits into 27 bytes.
    total = BYTES(None)
    for weight, plane in enumerate(planes):
        bits = builder.bitcast(builder.trunc(plane, I32), ir.VectorType(I1, 32))
        total = builder.or_(total, builder.select(bits, BYTES([1 << weight] * 32), BYTES(None)))
    band = builder.shuffle_vector(total, total, _first(27))
    builder.store(band, _at(builder, address, BAND_BYTES), align=1)


def _first(length: int) -> Any:
    return ir.VectorType(I32, length)(list(range(length)))


def _reserve(builder: Any, size: int) -> Any:
    room = cgutils.alloca_once(builder, ir.ArrayType(LANES, size // 64))
    return builder.ptrtoint(room, I64)


def scratch(size: int) -> Any:
    """A function that returns the address of `size` bytes on the calling function's stack."""
    return instruction(INT, lambda b: _reserve(b, size))


# lane(x, i) and with_lane(x, i, value) read and set one lane.
lane = instruction(INT, lambda b, x, i: b.zext(b.extract_element(x, i), I64))
with_lane = instruction(VECTOR, lambda b, x, i, n: b.insert_element(x, b.trunc(n, I32), i))
# equal(x, y) has bit i set where lane i of x equals that of y.
equal = instruction(INT, _mask)
# load(address) and store(address, x) move 64 bytes.
load = instruction(VECTOR, lambda b, at: b.load(_at(b, at, LANES), align=1))
store = instruction(types.none, lambda b, at, x: b.store(x, _at(b, at, LANES), align=1))
# find(address, byte) has bit i set where the i-th of 27 bytes is `byte`.
find = instruction(INT, _find)
# spell(address, ones, twos, fours, eights) writes 27 bytes. Bit i of each mask gives one binary
# digit of byte i.
spell = instruction(types.none, _spell)
# address_of(buffer) is where the data of a `bytes` or an array starts.
address_of = instruction(INT, lambda b, buffer: b.ptrtoint(b.extract_value(buffer, 4), I64))
