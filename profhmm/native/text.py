"""Steps with which a kernel reads and writes text as bytes.

Each `put` returns where the text now ends. The caller makes the room: 20 bytes hold any integer,
and as many any decimal below 10^9.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined
from profhmm.native.vector import BYTE_LANES, lane_bits, load, lowest_bit, splat

_ZERO, _PLUS, _MINUS, _POINT, _E, _NEWLINE = b"0+-.e\n"


def literal(text: str) -> np.ndarray:
    """Text as a module constant that kernels can put."""
    return np.frombuffer(text.encode(errors="replace"), np.uint8).copy()


def byte_set(members: bytes) -> np.ndarray:
    is_member = np.zeros(256, np.bool_)
    is_member[list(members)] = True
    return is_member


_INFINITY, _NAN = literal("inf"), literal("nan")


class Words(NamedTuple):
    """Texts of one line each, for `put_word`."""

    text: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, words: Sequence[str]) -> "Words":
        text = literal("\n".join(["", *words, ""]))
        return cls(text, np.flatnonzero(text == _NEWLINE) + 1)


@inlined
def put_byte(out: np.ndarray, at: int, byte: int) -> int:
    out[at] = byte
    return at + 1


@inlined
def put_bytes(out: np.ndarray, at: int, source: np.ndarray) -> int:
    room = out[at:]
    for i in range(source.size):
        room[i] = source[i]
    return at + source.size


@inlined
def put_word(out: np.ndarray, at: int, words: Words, index: int) -> int:
    return put_bytes(out, at, words.text[words.starts[index] : words.starts[index + 1] - 1])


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
    """As Python's f"{value:.{places}f}", for 1 to 6 places."""
    if np.signbit(value) and value == value:
        out[at], at = _MINUS, at + 1
    if not math.isfinite(value):
        return put_bytes(out, at, _INFINITY if value == value else _NAN)
    scale = 10**places
    whole, fraction = divmod(_nearest_multiple(abs(np.float64(value)), scale), scale)
    at = _put_digits(out, at, whole, 1)
    out[at] = _POINT
    return _put_digits(out, at + 1, fraction, places)


@inlined
def _leading_digits(value: float) -> tuple[int, int]:
    """A positive number's two leading digits, and the power of ten of the first."""
    power = math.floor(math.log10(value))
    if -5 <= power <= 1:
        digits = _nearest_multiple(value, 10 ** (1 - power))
    elif power > 0:
        digits = int(np.rint(value / 10.0 ** (power - 1)))
    else:  # in two steps, since the factor for the smallest numbers is past a float's range
        digits = int(np.rint(value * 1e100 * 10.0 ** np.float64(1 - power - 100)))
    return (10, power + 1) if digits >= 100 else (digits, power)


@inlined
def put_two_digits(out: np.ndarray, at: int, value: float) -> int:
    """As Python's f"{value:.2g}", for a number that is not negative."""
    if not 0 < value < np.inf:
        return put_byte(out, at, _ZERO) if value == 0 else put_decimal(out, at, value, 1)
    digits, power = _leading_digits(value)
    is_plain = -4 <= power <= 1
    places = 1 - power if is_plain else 1
    if digits % 10 == 0 and places:
        digits, places = digits // 10, places - 1
    at = _put_digits(out, at, digits // 10**places, 1)
    if places:
        at = _put_digits(out, put_byte(out, at, _POINT), digits % 10**places, places)
    if is_plain:
        return at
    at = put_byte(out, put_byte(out, at, _E), _MINUS if power < 0 else _PLUS)
    return _put_digits(out, at, abs(power), 2)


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


@inlined
def put_line(out: np.ndarray, at: int, line: np.ndarray) -> int:
    at = put_bytes(out, at, line)
    out[at] = _NEWLINE
    return at + 1
