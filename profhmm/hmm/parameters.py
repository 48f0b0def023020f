"""The probabilities of a discrete HMM, and their checks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from profhmm.core.errors import InputError

MAX_STATES = 20_000
SUM_TOLERANCE = 1e-6  # lets single-precision probabilities through


class Parameters(NamedTuple):
    """Probabilities, or counts in the same shapes."""

    start: np.ndarray  # [state]
    transitions: np.ndarray  # [from, to]
    emissions: np.ndarray  # [state, symbol]


def _numbers(part: str, values: Any, dimensions: int) -> np.ndarray:
    expected = "a list of numbers" if dimensions == 1 else "equally long rows of numbers"
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{part}: expected {expected}") from None
    if array.ndim != dimensions or array.size == 0:
        raise InputError(f"{part} has shape {array.shape}; expected {expected}")
    array.flags.writeable = False
    return array


def as_parameters(start: Any, transitions: Any, emissions: Any) -> Parameters:
    """Read-only copies, whose shapes agree."""
    start = _numbers("start", start, 1)
    if start.size > MAX_STATES:
        raise InputError(f"start has {start.size:,} states; the limit is {MAX_STATES:,}")
    parameters = Parameters(
        start, _numbers("transitions", transitions, 2), _numbers("emissions", emissions, 2)
    )
    states, symbols = parameters.start.size, parameters.emissions.shape[1]
    shapes = [(states,), (states, states), (states, symbols)]
    for part, array, shape in zip(Parameters._fields, parameters, shapes, strict=True):
        if array.shape != shape:
            raise InputError(
                f"{part} has shape {array.shape}; expected {shape}, as start has {states} states"
            )
    return parameters


def check_probabilities(parameters: Parameters, state_names: Sequence[str] | None) -> None:
    for part, array in parameters._asdict().items():
        rows = np.atleast_2d(array)
        improper = ~((rows >= 0) & (rows <= 1 + SUM_TOLERANCE))
        sums = rows.sum(axis=1, where=~improper)
        for row in np.flatnonzero(improper.any(axis=1) | (abs(sums - 1) > SUM_TOLERANCE))[:1]:
            place = part if array.ndim == 1 else f"{part} row {row}"
            if state_names and array.ndim == 2:
                place += f" (state {state_names[row]!r})"
            if improper[row].any():
                value = rows[row, improper[row].argmax()]
                raise InputError(f"{place} holds {value:g}; expected probabilities from 0 to 1")
            raise InputError(f"{place} sums to {sums[row]:.8g}; expected 1")


def normalized(counts: np.ndarray, fallback: np.ndarray | float) -> np.ndarray:
    """Each row over its sum, or the row of `fallback` where nothing was counted."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, totals, out=np.full(counts.shape, fallback), where=totals > 0)
