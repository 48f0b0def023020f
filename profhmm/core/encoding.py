"""Letters to residue codes, and DNA codes to the other strand's, for whole files of them."""

import numpy as np

from profhmm.core.alphabets import ILLEGAL
from profhmm.core.genetic_codes import COMPLEMENT
from profhmm.native.kernel import kernel
from profhmm.native.lookup import lookup
from profhmm.native.vector import BYTE_LANES, any_lane, load, select, splat, store


@kernel
def encode_until_illegal(text: np.ndarray, table: np.ndarray, codes: np.ndarray) -> int:
    """Returns where it stopped. `codes` may be `text` itself."""
    for start in range(0, text.size, BYTE_LANES):
        if start + BYTE_LANES <= text.size:
            run = load(text, start)
            # One lookup for each sixteen characters that hold letters or gaps.
            high, low = run & splat(np.uint8(0xF0)), run & splat(np.uint8(0x0F))
            found = illegal = splat(np.uint8(ILLEGAL))
            for first in (0x20, 0x40, 0x50, 0x60, 0x70):
                found = select(high == splat(np.uint8(first)), lookup(table, first, low), found)
            if not any_lane(found == illegal):
                store(codes, start, found)
                continue
        for at in range(start, min(start + BYTE_LANES, text.size)):
            if table[text[at]] == ILLEGAL:
                return at
            codes[at] = table[text[at]]
    return text.size


@kernel
def _reverse_complement(bases: np.ndarray, out: np.ndarray) -> None:
    for at in range(bases.size):
        out[at] = COMPLEMENT[bases[np.uintp(bases.size - 1 - at)]]


def reverse_complement(bases: np.ndarray) -> np.ndarray:
    out = np.empty(bases.size, np.uint8)
    _reverse_complement(np.ascontiguousarray(bases), out)
    return out
