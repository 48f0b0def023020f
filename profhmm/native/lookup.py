"""Look up each byte lane in a table of sixteen."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from profhmm.native.target import VECTOR_BYTES, has_feature
from profhmm.native.vector import _address, _call, _shuffle

NO_ENTRY = -128  # the index that looks up 0
_SHUFFLES = (
    ("avx512bw", 64, "llvm.x86.avx512.pshuf.b.512"),
    ("avx2", 32, "llvm.x86.avx2.pshuf.b"),
    ("ssse3", 16, "llvm.x86.ssse3.pshuf.b.128"),
)


def _lane_by_lane(builder: Any, table: Any, indices: Any) -> Any:
    found = zeros = ir.Constant(indices.type, None)
    for lane in map(cgutils.int32_t, range(VECTOR_BYTES)):
        index = builder.and_(builder.extract_element(indices, lane), cgutils.int8_t(15))
        found = builder.insert_element(found, builder.extract_element(table, index), lane)
    return builder.select(builder.icmp_signed("<", indices, zeros), zeros, found)


@intrinsic
def lookup(_: Any, array: Any, start: Any, indices: Any) -> Any:
    """array[start + index] for each index of 0..15."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer = _address(context, builder, array, args[0], args[1], 16)
        table = builder.load(pointer, align=1, typ=ir.VectorType(cgutils.int8_t, 16))
        for feature, width, name in _SHUFFLES:
            if width == VECTOR_BYTES and has_feature(feature):
                repeated = _shuffle(builder, table, table, [*range(16)] * (width // 16))
                return _call(builder, name, repeated.type, [repeated, args[2]])
        return _lane_by_lane(builder, table, args[2])

    return indices(array, types.intp, indices), emit
