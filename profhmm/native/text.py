"""Steps with which a kernel reads and writes text as bytes.

Each `put` returns where the text now ends. The caller makes the room: 20 bytes hold any integer,
and as many any decimal below 10^9.
"""

import numpy as np

from profhmm.native.kernel import inlined
from profhmm.native.vector import BYTE_LANES, lane_bits, load, lowest_bit, splat

_ZERO, _MINUS, _POINT, _NEWLINE = b"0-.\n"


def literal(text: str) -> np.ndarray:
    """Text as a module constant that kernels can put."""
    return np.frombuffer(text.encode(), np.uint8).copy()


@inlined
def put_bytes(out: np.ndarray, at: int, source: np.ndarray) -> int:
    room = out[at:]
    for i in range(source.size):
        room[i] = source[i]
    return at + source.size


@inlined
def _put_digits(out: np.ndarray, at: int, value: int, least: int) -> int:
    """A number that is not negative, with leading zeros up to `least` digits."""
    count, rest = 1, np.uint64(value) // np.uint64(10)
    while rest:
        count, rest = count + 1, rest // np.uint64(10)
    count, rest = max(count, least), np.uint64(value)
    for place in range(at + count - 1, at - 1, -1):
        out[place] = np.uint64(_ZERO) + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + count


@inlined
def put_integer(out: np.ndarray, at: int, value: int) -> int:
    if value < 0:
        out[at], at = _MINUS, at + 1
    return _put_digits(out, at, abs(value), 1)


@inlined
def _nearest_multiple(value: float, scale: int) -> int:
    """value * scale, rounded as if the product were exact."""
    product = value * scale
    if product - np.floor(product) == 0.5:
        # Each half of the value's bits gives an exact product, which shows how the whole was off.
        high = np.float64(np.float32(value))
        product += 0.25 * np.sign((high * scale - product) + (value - high) * scale)
    return int(np.rint(product))


@inlined
def put_decimal(out: np.ndarray, at: int, value: float, places: int) -> int:
    """A finite number as Python's f"{value:.{places}f}" has it, for 1 to 6 places."""
    if np.signbit(value):
        out[at], at = _MINUS, at + 1
    scale = 10**places
    whole, fraction = divmod(_nearest_multiple(abs(np.float64(value)), scale), scale)
    at = _put_digits(out, at, whole, 1)
    out[at] = _POINT
    return _put_digits(out, at + 1, fraction, places)


@inlined
def line_end(text: np.ndarray, at: int) -> int:
    """Where the next line break is, or the end of the text."""
    while at + BYTE_LANES <= text.size:
        found = lane_bits(load(text, at) == splat(np.uint8(_NEWLINE)))
        if found != 0:
            return at + lowest_bit(found)
        at += BYTE_LANES
    while at < text.size and text[at] != _NEWLINE:
        at += 1
    return at
