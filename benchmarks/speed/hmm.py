"""`profhmm.HMM` beside hmmlearn, which has one thread."""

from functools import partial

import numpy as np

from benchmarks import hmmlearn_peer
from benchmarks.harness import Bench, OneThread
from profhmm import HMM

_SYMBOLS, _SHORT_LENGTH = 20, 100
_TASKS = {
    "likelihood": (HMM.log_likelihoods, "score"),
    "Viterbi": (HMM.viterbi_paths, "decode"),
    "EM step": (partial(HMM.fit, max_iterations=1), "fit"),
}


def _race(bench: Bench, task: str, states: int, is_short: bool) -> None:
    shape = "10,000 short sequences" if is_short else "one long sequence"
    if not bench.wants(work := f"HMM {task}, {states} states, {shape}"):
        return
    random = np.random.default_rng(states)
    rows = random.dirichlet(np.ones(states), states + 1)
    parameters = rows[0], rows[1:], random.dirichlet(np.ones(_SYMBOLS), states)
    symbols = HMM(*parameters).sample(10**6 * bench.scale, seed=random)[0]
    sequences = list(symbols.reshape(-1, _SHORT_LENGTH)) if is_short else [symbols]
    (ours, theirs), lengths = _TASKS[task], [sequence.size for sequence in sequences]
    peer = partial(bench.call, hmmlearn_peer.call, theirs, parameters, symbols, lengths)
    bench.race(
        work,
        lambda cores: bench.call(ours, HMM(*parameters), sequences, cpu=cores),
        {"hmmlearn": OneThread(peer)},
    )


def _ring(states: int) -> HMM:
    transitions = (np.eye(states) + np.roll(np.eye(states), 1, axis=1)) / 2
    return HMM(np.full(states, 1 / states), transitions, np.full((states, 2), 0.5))


def run(bench: Bench) -> None:
    for states, is_short in ((2, False), (8, False), (8, True), (32, True)):
        for task in _TASKS:
            _race(bench, task, states, is_short)
    if bench.wants(work := "HMM likelihood, a sparse ring of 200 states, 100,000 symbols"):
        timing = bench.call(_ring(200 * bench.scale).log_likelihood, np.zeros(10**5, int))
        bench.show(work, {1: timing}, {})
