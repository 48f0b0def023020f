"""Interpolated Markov models, as tables of P(symbol | context).

A table's last two axes are the context, which is some bases read as a number in base 4, and the
symbol that follows it: a base or a codon.
"""

import numpy as np

from profhmm.genes.strands import TRIPLETS
from profhmm.native.kernel import kernel

_NEGLIGIBLE_WEIGHT = 1e-3


def normalised(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


def pooled(counts: np.ndarray, order: int) -> np.ndarray:
    """Sum the counts of contexts that end in the same `order` bases."""
    return counts.reshape(*counts.shape[:-2], -1, 4**order, counts.shape[-1]).sum(axis=-3)


@kernel
def _correct(
    counts: np.ndarray,
    visits: np.ndarray,
    pseudocount: float,
    short_contexts: int,
    table: np.ndarray,
) -> None:
    """Scale table[position, context, symbol], pooling the contexts that end alike."""
    positions, contexts, symbols = counts.shape
    for position in range(positions):
        for short in range(short_contexts):
            for symbol in range(symbols):
                observed = expected = 0.0
                for context in range(short, contexts, short_contexts):
                    observed += counts[position, context, symbol]
                    expected += visits[position, context] * table[position, context, symbol]
                ratio = (observed + pseudocount) / (expected + pseudocount)
                for context in range(short, contexts, short_contexts):
                    table[position, context, symbol] *= ratio


def interpolated(
    counts: np.ndarray, prior: np.ndarray, pseudocount: float, max_order: int | None = None
) -> np.ndarray:
    """Correct the prior by the counts, one order after another.

    Each order scales the model so far by (observed + pseudocount) / (expected + pseudocount), so a
    rare context keeps what the shorter ones say.
    """
    full_order = (counts.shape[-2].bit_length() - 1) // 2
    table = np.full(counts.shape, prior, float)
    by_position = np.ascontiguousarray(counts, float).reshape(-1, *counts.shape[-2:])
    visits = by_position.sum(axis=-1)
    for order in range(1 + (full_order if max_order is None else max_order)):
        _correct(
            by_position, visits, float(pseudocount), 4**order, table.reshape(by_position.shape)
        )
        table = normalised(table)
    return table


def with_prior(counts: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """Probabilities along the last axis, where the prior is worth `strength` observations."""
    return normalised(counts + strength * prior)


def codon_chain(chain: np.ndarray) -> np.ndarray:
    """[..., triplet, next triplet] of a chain of single bases whose order is at most 3."""
    step = np.tile(chain, (64 // chain.shape[-2], 1))  # the same model with contexts of three bases
    hexamers = np.arange(4096)
    flat = step.reshape(*step.shape[:-2], 256)
    product = flat[..., hexamers >> 4] * flat[..., hexamers >> 2 & 255] * flat[..., hexamers & 255]
    return product.reshape(*step.shape[:-2], 64, 64)


def word_frequencies(chains: np.ndarray) -> np.ndarray:
    """[phase, context, base]: how often a periodic chain emits each word in the long run."""
    words = chains / chains.shape[1]
    for step in range(18):
        phase = step % len(chains)
        words[phase] = words[phase - 1].reshape(4, -1).sum(axis=0)[:, None] * chains[phase]
    return words


@kernel
def _count_words(
    triplets: np.ndarray, places: np.ndarray, steps: np.ndarray, counts: np.ndarray
) -> None:
    weight = 0.0
    for index in range(places.size - 1):
        weight += steps[index]
        if weight > _NEGLIGIBLE_WEIGHT:
            for at in range(np.uint64(places[index]), np.uint64(places[index + 1])):
                counts[at % np.uint64(3), triplets[at], triplets[at + np.uint64(3)]] += weight


def word_counts(
    triplets: np.ndarray, begins: np.ndarray, ends: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """[position % 3, five bases, base]: the words that begin in spans, whose weights add up."""
    places, counts = np.append(begins, ends), np.zeros((3, TRIPLETS, TRIPLETS))
    order = np.argsort(places, kind="stable")
    _count_words(triplets, places[order], np.append(weights, -weights)[order], counts)
    return counts[:, :64, :64].reshape(3, -1, 4)


def both_strands(counts: np.ndarray) -> np.ndarray:
    """The mean count of each word and its reverse complement."""
    mirrored = counts.reshape([4] * (counts.size.bit_length() // 2)).T.ravel()[::-1]
    return (counts + mirrored.reshape(counts.shape)) / 2


def by_triplet(log_odds: np.ndarray, axes: int = 1) -> np.ndarray:
    """A kernel's table: the last `axes` axes run over triplets, and an ambiguous one scores 0."""
    table = np.zeros(log_odds.shape[:-axes] + (TRIPLETS,) * axes, np.float32)
    table[tuple(map(slice, log_odds.shape))] = log_odds
    return table
