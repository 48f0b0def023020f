"""Logarithms of vectors of positive, finite, normal doubles."""

import math
from typing import Any

import numpy as np
from numba.extending import intrinsic

from profhmm.native.kernel import inlined
from profhmm.native.vector import Vec, Vector, convert, splat

_FRACTION_BITS = 52
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LN2, _LOG_ROOT_TAU = math.log(2), math.log(math.tau) / 2


@intrinsic
def _same_bits(_: Any, vector: Any, dtype: Any) -> Any:
    result = Vector(dtype.dtype, vector.lanes)
    return result(vector, dtype), lambda c, b, s, args: b.bitcast(args[0], c.get_value_type(result))


@inlined
def vector_log(x: Vec) -> Vec:
    """To 1e-14. With x = m * 2^e and m near 1, by the series of 2 atanh((m - 1) / (m + 1))."""
    bits, one = _same_bits(x, np.int64), splat(1.0)
    fraction_bits = splat(np.int64(_FRACTION_BITS))
    exponent = (bits - splat(np.int64(_ROOT_HALF))) >> fraction_bits
    m = _same_bits(bits - (exponent << fraction_bits), np.float64)
    ratio = (m - one) / (m + one)
    square, series = ratio * ratio, splat(2 / 17)
    for power in range(15, 0, -2):
        series = series * square + splat(2 / power)
    return convert(convert(exponent, np.int32), np.float64) * splat(_LN2) + series * ratio


@inlined
def vector_log_gamma(x: Vec) -> Vec:
    """To 1e-12, for x below 1e30: Stirling's series at x + 8, less log(x (x + 1) ... (x + 7))."""
    ends = x * (x + splat(7.0))  # each other pair of factors is this and a constant
    rising = ends * (ends + splat(6.0)) * ((ends + splat(10.0)) * (ends + splat(12.0)))
    z = x + splat(8.0)
    inverse = splat(1.0) / z
    square = inverse * inverse
    series = splat(1 / 1188) * square - splat(1 / 1680)
    series = series * square + splat(1 / 1260)
    series = series * square - splat(1 / 360)
    series = series * square + splat(1 / 12)
    stirling = (z - splat(0.5)) * vector_log(z) - z + splat(_LOG_ROOT_TAU) + series * inverse
    return stirling - vector_log(rising)
