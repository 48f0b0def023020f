import numpy as np
import pytest

from profhmm.native.kernel import kernel
from profhmm.native.text import literal, put_bytes, put_decimal, put_integer

SEPARATOR = literal(", ")


@kernel
def write_pairs(integers, decimals, places, out):
    at = 0
    for n in range(integers.size):
        at = put_bytes(out, put_integer(out, at, integers[n]), SEPARATOR)
        at = put_bytes(out, put_decimal(out, at, decimals[n], places), SEPARATOR)
    return at


@pytest.mark.parametrize("places", [1, 3, 6])
def test_numbers_are_written_as_python_writes_them(places):
    random = np.random.default_rng(places)
    near_ties = (random.integers(-(10**7), 10**7, 5000) + 0.5) / 10**places
    spread = random.normal(size=5000) * 10.0 ** random.integers(-9, 8, 5000)
    decimals = np.concatenate([near_ties, spread, np.arange(-64, 64) / 128, [-0.0, 0.9999999]])
    integers = random.integers(-(2**62), 2**62, decimals.size) >> np.arange(decimals.size) % 63
    out = np.empty(44 * decimals.size, np.uint8)
    text = out[: write_pairs(integers, decimals, places, out)].tobytes().decode()
    expected = [f"{n}, {x:.{places}f}, " for n, x in zip(integers, decimals, strict=True)]
    assert text == "".join(expected)
