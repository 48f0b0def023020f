"""hmmlearn as a peer. It stands apart because its import is slow, and must not be timed."""

from hmmlearn.hmm import CategoricalHMM


def call(method, parameters, symbols, lengths):
    """With its faster implementation."""
    peer = CategoricalHMM(len(parameters[0]), n_iter=1, init_params="", implementation="scaling")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = (part.copy() for part in parameters)
    return getattr(peer, method)(symbols[:, None], lengths)
