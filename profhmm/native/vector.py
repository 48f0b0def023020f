"""A SIMD register as a Numba value, so that a kernel is written once for any vector width.

Vectors have the operators + - * / & | >> << and the comparisons, which give a mask for `select`
and `any_lane`. `load` and `store` index the flat data of a contiguous array. With Numba's bounds
checks on, they are checked too.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike

from profhmm.native.target import CHECK_BOUNDS, VECTOR_BYTES, has_feature

BYTE_LANES = VECTOR_BYTES
WORD_LANES = VECTOR_BYTES // 2
DOUBLE_LANES = VECTOR_BYTES // 8

Vec = Any  # how annotations name a vector


def aligned_empty(shape: int | tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape if isinstance(shape, tuple) else [shape]) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    offset = -raw.__array_interface__["data"][0] % 64
    return raw[offset : offset + size].view(dtype).reshape(shape)


def aligned_zeros(shape: int | tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    array = aligned_empty(shape, dtype)
    array.fill(0)
    return array


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int = 0) -> None:
        self.dtype, self.lanes = dtype, lanes or VECTOR_BYTES * 8 // dtype.bitwidth
        self.is_float = isinstance(dtype, types.Float)
        super().__init__(f"Vector({dtype}x{self.lanes})")

    @property
    def suffix(self) -> str:
        return f"v{self.lanes}{'f' if self.is_float else 'i'}{self.dtype.bitwidth}"


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _call(builder: Any, name: str, result: Any, args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    lanes = ir.Constant(ir.VectorType(cgutils.int32_t, len(order)), order)
    return builder.shuffle_vector(first, second, lanes)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, lanes: int) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    if CHECK_BOUNDS:
        for end in (index, builder.add(index, index.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, fields.nitems)
    vector = context.get_value_type(Vector(kind.dtype, lanes))
    return builder.bitcast(builder.gep(fields.data, [index]), vector.as_pointer())


def _loader(vector_of: Callable[[Any], Vector]) -> Any:
    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        vector = vector_of(array.dtype)

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            pointer = _address(context, builder, array, args[0], args[1], vector.lanes)
            return builder.load(pointer, align=1, typ=context.get_value_type(vector))

        return (vector(array, types.intp), emit) if array.layout == "C" else None

    return load


load = _loader(Vector)
load_four = _loader(lambda dtype: Vector(dtype, 4))  # whatever the width of the registers


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        pointer = _address(context, builder, array, args[0], args[1], vector.lanes)
        builder.store(args[2], pointer, align=1)

    fits = array.layout == "C" and array.dtype == vector.dtype
    return (types.none(array, types.intp, vector), emit) if fits else None


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    """The scalar in every lane. Its type sets the lane type: `splat(np.float32(1))`."""
    vector = Vector(types.unliteral(scalar))

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        empty = ir.Constant(context.get_value_type(vector), None)
        first = builder.insert_element(empty, args[0], cgutils.int32_t(0))
        return _shuffle(builder, first, first, [0] * vector.lanes)

    return vector(vector.dtype), emit


@intrinsic(prefer_literal=True)
def shift(_: Any, vector: Any, by: Any, fill: Any) -> Any:
    """Move lanes up by a constant (down if negative); `fill` is the neighbour that slides in."""
    if not isinstance(by, types.IntegerLiteral):
        return None
    order = [(lane - by.literal_value) % (2 * vector.lanes) for lane in range(vector.lanes)]
    return vector(vector, by, fill), lambda c, b, s, args: _shuffle(b, args[0], args[2], order)


@intrinsic
def select(_: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    return if_true(mask, if_true, if_true), lambda c, builder, s, args: builder.select(*args)


@intrinsic
def any_lane(_: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return cgutils.is_true(builder, builder.bitcast(args[0], ir.IntType(mask.lanes)))

    return types.boolean(mask), emit


@intrinsic
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """Each lane's value as another type, in the same number of lanes."""
    result = Vector(dtype.dtype, vector.lanes)
    wider = result.dtype.bitwidth > vector.dtype.bitwidth
    if vector.is_float:
        name = ("fpext" if wider else "fptrunc") if result.is_float else "fptosi"
    elif result.is_float:
        name = "sitofp" if vector.dtype.signed else "uitofp"
    else:
        name = ("sext" if vector.dtype.signed else "zext") if wider else "trunc"

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return getattr(builder, name)(args[0], context.get_value_type(result))

    return result(vector, dtype), emit


def _compare(builder: Any, vector: Vector, symbol: str, args: Any) -> Any:
    if vector.is_float:
        return builder.fcmp_ordered(symbol, *args)
    return (builder.icmp_signed if vector.dtype.signed else builder.icmp_unsigned)(symbol, *args)


def _larger(builder: Any, vector: Vector, args: Any) -> Any:
    return builder.select(_compare(builder, vector, ">", args), *args)


def _saturated_sum(builder: Any, vector: Vector, args: Any) -> Any:
    sign = "s" if vector.dtype.signed else "u"
    return _call(builder, f"llvm.{sign}add.sat.{vector.suffix}", args[0].type, args)


def _arithmetic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, vector: Vector, args: Any) -> Any:
        if vector.is_float:
            return getattr(builder, f"f{name}")(*args, flags=["contract"])
        return getattr(builder, name)(*args)

    return emit


def _lanewise(emit: Callable[..., Any]) -> Any:
    @intrinsic
    def lanewise(_: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda c, builder, s, args: emit(builder, a, args)

    return lanewise


def _reduction(combine: Callable[..., Any]) -> Any:
    @intrinsic
    def reduce(_: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            value = args[0]
            while (half := value.type.count // 2) > 0:
                halves = [_shuffle(builder, value, value, [*range(n, n + half)]) for n in (0, half)]
                value = combine(builder, vector, halves)
            return builder.extract_element(value, cgutils.int32_t(0))

        return vector.dtype(vector), emit

    return reduce


vmax, add_saturated = _lanewise(_larger), _lanewise(_saturated_sum)
lane_max, lane_sum = _reduction(_larger), _reduction(_arithmetic("add"))


def _define_operator(function: Any, emit: Callable[..., Any], gives_mask: bool = False) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, args: Any, _: Any) -> Any:
            if len(args) == 2 and isinstance(args[0], Vector) and args[0] == args[1]:
                return (Vector(types.boolean, args[0].lanes) if gives_mask else args[0])(*args)
            return None

    lower_builtin(function, Vector, Vector)(lambda c, b, sig, args: emit(b, sig.args[0], args))


for _name, _instruction in {
    **{"add": "add", "iadd": "add", "sub": "sub", "mul": "mul", "imul": "mul", "truediv": "div"},
    **{"and_": "and_", "or_": "or_", "lshift": "shl", "rshift": "ashr"},
}.items():
    _define_operator(getattr(operator, _name), _arithmetic(_instruction))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define_operator(
        getattr(operator, _name), lambda b, v, args, s=_symbol: _compare(b, v, s, args), True
    )


@intrinsic
def swap_float_mode(_: Any, mode: Any) -> Any:
    """Set the thread's floating-point mode and return the old one, to be restored.

    Denormal numbers slow x86 cores many times over; the mode FLUSH_DENORMALS makes them zero.
    """

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if not has_feature("sse"):
            return args[0]
        slot = cgutils.alloca_once(builder, cgutils.int32_t)
        _call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), [slot])
        old = builder.load(slot)
        builder.store(args[0], slot)
        _call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), [slot])
        return old

    return types.int32(types.int32), emit


FLUSH_DENORMALS = 0x9FC0  # MXCSR: flush-to-zero, denormals-are-zero, exceptions masked


@intrinsic
def lane_count(_: Any, vector: Any) -> Any:
    return types.intp(vector), lambda context, *_: context.get_constant(types.intp, vector.lanes)


@intrinsic
def lane_bits(_: Any, mask: Any) -> Any:
    """A mask as an integer whose lowest bit is lane 0."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda c, b, s, args: b.cttz(args[0], cgutils.true_bit)


@intrinsic
def reshaped(_: Any, buffer: Any, shape: Any) -> Any:
    """The start of a contiguous buffer as an array of another shape. It does not own the data."""
    result = types.Array(buffer.dtype, len(shape), "C")

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        from numba.np.arrayobj import populate_array

        source = context.make_array(buffer)(context, builder, args[0])
        sizes, strides = cgutils.unpack_tuple(builder, args[1]), [source.itemsize]
        for size in sizes[:0:-1]:
            strides.insert(0, builder.mul(strides[0], size))
        view = context.make_array(result)(context, builder)
        populate_array(view, source.data, sizes, strides, source.itemsize, meminfo=None)
        if CHECK_BOUNDS:
            room = builder.add(source.nitems, source.nitems.type(1))
            cgutils.do_boundscheck(context, builder, view.nitems, room)
        return view._getvalue()

    return result(buffer, types.UniTuple(types.intp, len(shape))), emit


@intrinsic
def load_word(_: Any, array: Any, index: Any) -> Any:
    """Eight bytes as one little-endian integer."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer, word = _address(context, builder, array, args[0], args[1], 8), ir.IntType(64)
        return builder.load(builder.bitcast(pointer, word.as_pointer()), align=1, typ=word)

    return types.int64(array, types.intp), emit


@intrinsic
def running_max(_: Any, vector: Any) -> Any:
    """In each lane, the largest of the lanes up to it."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        value, by = args[0], 1
        while by < vector.lanes:
            order = [max(lane - by, 0) for lane in range(vector.lanes)]
            value = _larger(builder, vector, [value, _shuffle(builder, value, value, order)])
            by *= 2
        return value

    return vector(vector), emit
