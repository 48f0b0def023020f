import numpy as np
import pytest

from profhmm.native import vector as v
from profhmm.native.kernel import kernel
from profhmm.native.target import CHECK_BOUNDS


@kernel
def float_operations(a, b, out):
    x, y, zero = v.load(a, 0), v.load(b, 0), v.splat(np.float32(0))
    v.store(out[0], 0, (x * y + x - y) / y)
    v.store(out[1], 0, v.select(x > y, y, zero))
    v.store(out[2], 0, v.shift(x, 1, y))
    v.store(out[3], 0, v.shift(x, -2, y))
    v.store(out[4], 0, v.convert(v.convert(x, np.int32), np.float32))
    return v.lane_sum(x), v.lane_max(x), v.any_lane(x > y), v.any_lane(x < x)


@kernel
def saturate(a, out):
    v.store(out, 0, v.add_saturated(v.load(a, 0), v.load(a, 0)))


@kernel
def halve_flushed(a):
    mode = v.swap_float_mode(v.FLUSH_DENORMALS)
    a[0] *= a[1]
    v.swap_float_mode(mode)


def test_float_vectors_agree_with_numpy():
    a, b = np.random.default_rng(1).uniform(1, 9, (2, v.VECTOR_BYTES // 4)).astype(np.float32)
    out = v.aligned_zeros((5, v.VECTOR_BYTES // 4), np.float32)
    reduced = float_operations(a, b, out)
    expected = [(a * b + a - b) / b, np.where(a > b, b, 0), [b[-1], *a[:-1]], [*a[2:], *b[:2]]]
    np.testing.assert_allclose(out, [*expected, np.floor(a)], rtol=1e-5)
    np.testing.assert_allclose(reduced, [a.sum(), a.max(), (a > b).any(), False], rtol=1e-5)


def test_bytes_saturate():
    a = np.linspace(-128, 127, v.BYTE_LANES).astype(np.int8)
    out = np.zeros_like(a)
    saturate(a, out)
    assert (out == np.clip(2 * a.astype(int), -128, 127)).all()


def test_the_float_mode_is_restored():
    tiny = np.array([np.finfo(np.float32).tiny, 0.5], np.float32)
    halve_flushed(tiny.copy())
    assert tiny[0] * tiny[1] > 0


@pytest.mark.skipif(not CHECK_BOUNDS, reason="bounds checks are off")
@pytest.mark.parametrize("short", [0, 1])
def test_loads_and_stores_are_checked_with_bounds_checks_on(short):
    with pytest.raises(IndexError):
        saturate(*(np.zeros(v.BYTE_LANES - (n == short), np.int8) for n in range(2)))
