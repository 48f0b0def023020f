"""A bank is a tuple of vectors that stays in registers: a kernel is written once for any count."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from profhmm.native.vector import _address, _larger, _saturated_sum


@intrinsic
def bank_of(_: Any, vector: Any, like: Any) -> Any:
    """As many copies of the vector as the tuple `like` has items."""
    bank = types.UniTuple(vector, len(like))
    return bank(vector, like), lambda c, b, s, args: c.make_tuple(b, bank, [args[0]] * len(like))


@intrinsic
def slide_and_add(_: Any, bank: Any, entering: Any, array: Any, index: Any) -> Any:
    """(entering, *bank[:-1]) plus the vectors that follow array[index], with saturation."""
    vector = bank.dtype

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        sums = []
        for n, value in enumerate([args[1], *cgutils.unpack_tuple(builder, args[0])[:-1]]):
            at = builder.add(args[3], args[3].type(n * vector.lanes))
            pointer = _address(context, builder, array, args[2], at, vector.lanes)
            added = builder.load(pointer, align=1, typ=value.type)
            sums.append(_saturated_sum(builder, vector, [value, added]))
        return context.make_tuple(builder, bank, sums)

    return bank(bank, vector, array, types.intp), emit


@intrinsic
def fold_max(_: Any, tops: Any, bank: Any) -> Any:
    """Fold a bank into a few running maxima; one alone would be a long serial chain."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        results = cgutils.unpack_tuple(builder, args[0])
        for n, value in enumerate(cgutils.unpack_tuple(builder, args[1])):
            results[n % len(tops)] = _larger(builder, bank.dtype, [results[n % len(tops)], value])
        return context.make_tuple(builder, tops, results)

    return tops(tops, bank), emit
