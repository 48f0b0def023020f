"""A model laid out for the kernels.

States are padded to whole vectors. A transition matrix is cut into tiles, each the edges from one
state into one vector of states, and empty tiles are left out. So one kernel is vectorised on dense
models and costs in proportion to the edges on sparse ones.
"""

from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.hmm.parameters import Parameters
from profhmm.native.vector import DOUBLE_LANES, aligned_zeros

LANES = DOUBLE_LANES
# With no smaller parameter than this, a scaled value is seen to leave its range before it is zero.
_SAFE_PROBABILITY = 2.0**-160
PROBABILITY, LOG = range(2)


class Tables(NamedTuple):
    """One direction of a model: backward tables hold the transposed transitions."""

    starts: np.ndarray  # tiles starts[b]:starts[b + 1] lead into states b * LANES and up
    sources: np.ndarray  # [tile]
    weights: np.ndarray  # [PROBABILITY or LOG, tile, lane]
    emissions: np.ndarray  # [PROBABILITY or LOG, symbol, padded state]
    states: int
    step: int  # along the sequence: 1 or -1
    zeros_are_exact: bool  # no zero in a scaled row can come from underflow


def _with_logs(probabilities: np.ndarray) -> np.ndarray:
    both = aligned_zeros((2, *probabilities.shape), np.float64)
    both[PROBABILITY], both[LOG] = probabilities, -np.inf
    np.log(probabilities, out=both[LOG], where=probabilities > 0)
    return both


def _padded(rows: np.ndarray) -> np.ndarray:
    padded = np.zeros((*rows.shape[:-1], rows.shape[-1] + -rows.shape[-1] % LANES))
    padded[..., : rows.shape[-1]] = rows
    return padded


def padded_log(probabilities: np.ndarray) -> np.ndarray:
    return _with_logs(_padded(probabilities))[LOG]


def lay_out(parameters: Parameters, backward: bool = False) -> Tables:
    states = parameters.start.size
    matrix = parameters.transitions.T if backward else parameters.transitions
    tiles = _padded(matrix).reshape(states, -1, LANES).swapaxes(0, 1)
    used = tiles.any(axis=2)
    weights = tiles[used]
    smallest = min(part.min(where=part > 0, initial=1) for part in (weights, parameters.emissions))
    return Tables(
        offsets(used.sum(axis=1)).astype(np.uint64),
        np.nonzero(used)[1].astype(np.uint16),
        _with_logs(weights),
        _with_logs(_padded(parameters.emissions.T)),
        states,
        -1 if backward else 1,
        bool(smallest >= _SAFE_PROBABILITY),
    )


def as_matrix(tables: Tables, tile_values: np.ndarray) -> np.ndarray:
    """[from, to] of values that are laid out like forward `weights`."""
    blocks = tables.starts.size - 1
    matrix = np.zeros((tables.states, blocks, LANES))
    block_of_tile = np.repeat(np.arange(blocks), np.diff(tables.starts).astype(np.intp))
    matrix[tables.sources, block_of_tile] = tile_values
    return matrix.reshape(tables.states, -1)[:, : tables.states]
