"""`profhmm.HMM` beside hmmlearn's faster implementation, on one core."""

from functools import partial

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.harness import Bench
from profhmm import HMM

_SYMBOLS, _SHORT_LENGTH = 20, 100


def _peer(model: HMM, method: str, symbols: np.ndarray, lengths: list[int]) -> object:
    peer = CategoricalHMM(model.start.size, n_iter=1, init_params="", implementation="scaling")
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    peer.emissionprob_ = model.emissions.copy()
    return getattr(peer, method)(symbols[:, None], lengths)


def _ring(states: int) -> HMM:
    transitions = (np.eye(states) + np.roll(np.eye(states), 1, axis=1)) / 2
    return HMM(np.full(states, 1 / states), transitions, np.full((states, 2), 0.5))


def run(bench: Bench) -> None:
    random, length = np.random.default_rng(0), 10**6 * bench.scale
    for states in (2, 8, 64):
        rows = random.dirichlet(np.ones(states), states + 1)
        model = HMM(rows[0], rows[1:], random.dirichlet(np.ones(_SYMBOLS), states))
        symbols = model.sample(length, seed=random)[0]
        methods = {
            "likelihood": (model.log_likelihoods, "score"),
            "Viterbi": (model.viterbi_paths, "decode"),
            "EM step": (partial(model.fit, max_iterations=1), "fit"),
        }
        for sequences in [symbols], list(symbols.reshape(-1, _SHORT_LENGTH)):
            lengths = [sequence.size for sequence in sequences]
            for task, (method, theirs) in methods.items():
                work = f"HMM {task}, {states} states, {len(lengths):,} x {lengths[0]:,} symbols"
                if bench.wants(work):
                    ours = bench.call(partial(method, sequences, cpu=1))
                    peer = bench.call(partial(_peer, model, theirs, symbols, lengths))
                    bench.compare(work, ours, "hmmlearn", peer)
    for states in (200, 2000):
        if bench.wants(work := f"HMM likelihood, a ring of {states:,} states, 100,000 symbols"):
            timing = bench.call(partial(_ring(states).log_likelihood, np.zeros(10**5, int)))
            bench.figure(work, f"{timing.seconds:.3g} s")
