import numpy as np
import pytest

from profhmm.native.kernel import kernel
from profhmm.native.text import literal, put_bytes, put_decimal, put_integer, put_two_digits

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
    decimals = np.concatenate(
        [near_ties, spread, np.arange(-64, 64) / 128, [-0.0, 0.9999999, -np.inf, np.nan]]
    )
    integers = random.integers(-(2**62), 2**62, decimals.size) >> np.arange(decimals.size) % 63
    out = np.empty(44 * decimals.size, np.uint8)
    text = out[: write_pairs(integers, decimals, places, out)].tobytes().decode()
    expected = [f"{n}, {x:.{places}f}, " for n, x in zip(integers, decimals, strict=True)]
    assert text == "".join(expected)


@kernel
def write_evalues(values, out):
    at = 0
    for value in values:
        at = put_bytes(out, put_two_digits(out, at, value), SEPARATOR)
    return at


def test_two_digits_are_those_of_python():
    spread = 10.0 ** np.random.default_rng(1).uniform(-323, 308, 20_000)
    near_one = np.outer(np.arange(1, 1000), 10.0 ** np.arange(-5, 6)).ravel()
    powers = 10.0 ** np.arange(-320, 300)
    values = np.concatenate([spread, near_one, powers, np.nextafter(powers, 0), [0, np.inf]])
    out = np.empty(12 * values.size, np.uint8)
    text = out[: write_evalues(values, out)].tobytes().decode()
    assert text.split(", ")[:-1] == [f"{value:.2g}" for value in values]
