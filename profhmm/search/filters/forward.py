"""Forward scores of many pairs."""

import numpy as np

from profhmm.native.kernel import kernel
from profhmm.native.vector import FLUSH_DENORMALS, aligned_empty, reshaped, swap_float_mode
from profhmm.profile.scaled import (
    FLANK_COLUMNS,
    STATE_PLANES,
    forward_rows,
    forward_score,
    start_forward,
)
from profhmm.profile.scores import Flanks, multi_hit, single_hit
from profhmm.profile.stripes import Stripes
from profhmm.search.pairs import Pairs


def state_buffer(stripes: Stripes) -> np.ndarray:
    """Room for the state of the longest profile."""
    width = np.diff(stripes.starts).max() * stripes.table.shape[2]
    return aligned_empty(STATE_PLANES * width, stripes.table.dtype)


@kernel
def run_forward(
    table: np.ndarray,
    residues: np.ndarray,
    model: Flanks,
    buffer: np.ndarray,
    matrix: np.ndarray,
    flanks: np.ndarray,
) -> float:
    """Forward over all the residues; the score in nats."""
    state = reshaped(buffer, (STATE_PLANES, len(table), table.shape[2]))
    start_forward(model, state, flanks)
    first = int(np.intp(1))  # a bare 1 would compile a second copy of the kernel
    forward_rows(table, residues, first, residues.size, model, state, matrix, flanks)
    return forward_score(model, flanks, residues.size)


@kernel
def _score_all(
    stripes: Stripes,
    residues: np.ndarray,
    pairs: Pairs,
    one_domain: bool,
    buffer: np.ndarray,
    flanks: np.ndarray,
    out: np.ndarray,
) -> None:
    mode = swap_float_mode(FLUSH_DENORMALS)
    no_matrix = reshaped(buffer, (0, 0, 0, 0))
    for n in range(out.size):
        p, target = pairs.profiles[n], residues[pairs.starts[n] : pairs.stops[n]]
        table = stripes.table[stripes.starts[p] : stripes.starts[p + 1]]
        model = single_hit(target.size) if one_domain else multi_hit(target.size)
        out[n] = run_forward(table, target, model, buffer, no_matrix, flanks)
    swap_float_mode(mode)


def forward_scores(
    stripes: Stripes, residues: np.ndarray, pairs: Pairs, one_domain: bool = False
) -> np.ndarray:
    """Nats."""
    out = np.empty(pairs.profiles.size)
    flanks = np.empty(((pairs.stops - pairs.starts).max(initial=0) + 1, FLANK_COLUMNS))
    _score_all(stripes, residues, pairs, one_domain, state_buffer(stripes), flanks, out)
    return out
