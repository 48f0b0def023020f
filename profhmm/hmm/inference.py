"""Inference on sequences of any length and number.

Short sequences go to a kernel in batches. A long one goes in pieces that overlap by a position, so
that tables stay in the cache and Ctrl-C is heard; its backward pass recomputes the forward rows of
each piece from a checkpoint.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.core.errors import InputError
from profhmm.core.threads import ordered_map
from profhmm.hmm import logspace, passes, viterbi
from profhmm.hmm.parameters import Parameters
from profhmm.hmm.passes import BACKWARD, FORWARD
from profhmm.hmm.tables import LANES, LOG, PROBABILITY, Tables, as_matrix, lay_out, padded_log
from profhmm.native.vector import aligned_zeros

_EDGES_PER_CALL = 1 << 24  # a few tenths of a second in log space
_CELLS_IN_CACHE = 1 << 15
_kept = threading.local()


class Batch(NamedTuple):
    """Short sequences end to end, or a single one of any length."""

    symbols: np.ndarray
    starts: np.ndarray
    longest: int

    @classmethod
    def of(cls, sequence: np.ndarray) -> "Batch":
        return cls(sequence, np.array((0, sequence.size)), sequence.size)


class _Piece(NamedTuple):
    first: int
    symbols: np.ndarray
    log_entry: np.ndarray  # the forward row at `first`, less `offset`
    offset: float


def _indices(symbols: np.ndarray) -> np.ndarray:
    """As the kernels take them. A long sequence is converted a piece at a time."""
    ready = symbols.dtype == np.int64 and symbols.flags.carray
    return symbols if ready else np.array(symbols, np.int64)


class Inference:
    """Sequences are arrays of valid symbol indices; scores are in nats."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self._tables = lay_out(parameters)
        self._log_start = padded_log(parameters.start)
        self._states, self._width = parameters.start.size, self._log_start.size
        self._batch_size = max(2, _EDGES_PER_CALL // self._tables.weights[PROBABILITY].size)
        self._piece_size = min(self._batch_size, max(1024, _CELLS_IN_CACHE // self._width))
        self._rows_shape = 2, self._piece_size + 1, self._width

    @cached_property
    def _backward_tables(self) -> Tables:
        return lay_out(self.parameters, backward=True)

    def batches(self, sequences: Sequence[np.ndarray]) -> list[Batch]:
        lengths = np.array([sequence.size for sequence in sequences], np.int64)
        is_long = lengths > self._piece_size
        begins = np.diff(offsets(lengths)[:-1] // self._batch_size, prepend=-1) > 0
        begins[1:] |= is_long[1:] | is_long[:-1]
        return [
            Batch.of(sequences[first])
            if end == first + 1
            else Batch(
                np.concatenate(sequences[first:end], dtype=np.int64, casting="unsafe"),
                offsets(lengths[first:end]),
                int(lengths[first:end].max()),
            )
            for first, end in pairwise([*np.flatnonzero(begins), len(sequences)])
        ]

    def _workspace(self) -> tuple[np.ndarray, np.ndarray]:
        """This thread's `rows` and `factors`, kept because a short sequence takes less time."""
        if getattr(_kept, "shape", None) != self._rows_shape:
            _kept.arrays = aligned_zeros(self._rows_shape, np.float64), np.empty(self._piece_size)
            _kept.shape = self._rows_shape
        return _kept.arrays

    def _firsts(self, sequence: np.ndarray) -> range:
        return range(0, max(sequence.size - 1, 1), self._piece_size - 1)

    def _pieces(self, sequence: np.ndarray) -> Iterator[_Piece]:
        """The forward pass over all of a sequence but its last piece."""
        workspace, firsts = self._workspace(), self._firsts(sequence)
        log_row, offset = self._log_start.copy(), 0.0
        for first in firsts:
            symbols = sequence[first : first + self._piece_size]
            yield _Piece(first, symbols, log_row.copy(), offset)
            if first != firsts[-1]:
                offset += passes.advance(self._tables, _indices(symbols), log_row, *workspace)

    def log_likelihoods(self, batch: Batch) -> np.ndarray:
        log_entry, offset = self._log_start, 0.0
        if batch.longest > self._piece_size:
            for piece in self._pieces(batch.symbols):
                batch, log_entry, offset = Batch.of(piece.symbols), piece.log_entry, piece.offset
        results = np.empty(batch.starts.size - 1)
        rows, factors = self._workspace()
        symbols = _indices(batch.symbols)
        passes.log_likelihoods(
            self._tables, symbols, batch.starts, log_entry, rows, factors, results
        )
        return results + offset if offset else results

    def all_log_likelihoods(self, batches: Iterable[Batch], cpu: int | None) -> np.ndarray:
        return np.concatenate([[], *ordered_map(self.log_likelihoods, batches, cpu)])

    def all_best_paths(
        self, batches: Iterable[Batch], cpu: int | None
    ) -> Iterator[tuple[np.ndarray, float]]:
        def each_path(batch: Batch) -> Iterable[tuple[np.ndarray, float]]:
            paths, scores = self.best_paths(batch)
            apart = [paths[first:end] for first, end in pairwise(batch.starts.tolist())]
            return zip(apart, scores.tolist(), strict=True)

        return chain.from_iterable(ordered_map(each_path, batches, cpu))

    def best_paths(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The paths end to end, and their log-probabilities."""
        tables, states, size = self._tables, self._states, self._piece_size
        paths, results = np.empty(batch.symbols.size, np.int64), np.empty(batch.starts.size - 1)
        pointers = np.empty(batch.longest * states + LANES, np.uint16)
        rows = self._workspace()[0][FORWARD]
        if batch.longest <= size:
            symbols, starts = _indices(batch.symbols), batch.starts
            viterbi.best_paths(
                tables, symbols, starts, self._log_start, rows, pointers, paths, results
            )
            return paths, results
        rows[0] = self._log_start
        *earlier, last = self._firsts(batch.symbols)
        for first in earlier:
            symbols = _indices(batch.symbols[first : first + size])
            viterbi.advance(tables, symbols, rows, pointers[first * states :])
        symbols, starts, _ = Batch.of(_indices(batch.symbols[last:]))
        viterbi.best_paths(
            tables, symbols, starts, rows[0], rows, pointers[last * states :], paths[last:], results
        )
        for first in reversed(earlier):
            viterbi.trace_back(pointers[first * states :], states, paths[first : first + size])
        return paths, results

    def log_table(self, sequence: np.ndarray, direction: int) -> np.ndarray:
        """[position, state] of Durbin et al.'s forward or backward variables."""
        rows = np.zeros((sequence.size, self._width))
        tables = self._backward_tables
        if direction == FORWARD:
            tables, rows[:1] = self._tables, self._log_start
        for first in self._firsts(sequence)[:: tables.step] if sequence.size else ():
            piece = slice(first, first + self._piece_size)
            logspace.sweep(tables, _indices(sequence[piece]), rows[piece])
        if direction == FORWARD:
            rows += tables.emissions[LOG, sequence]
        return np.ascontiguousarray(rows[:, : self._states])

    def _expect(
        self, batch: Batch, posteriors: np.ndarray | None = None
    ) -> tuple[np.ndarray, Parameters]:
        """Log-likelihoods, and counts that are laid out like the tables."""
        tables = self._tables, self._backward_tables
        counts = (
            np.zeros(self._width),
            np.zeros(self._tables.weights.shape[1:]),
            np.zeros(self._tables.emissions.shape[1:]),
        )
        rows, factors = self._workspace()
        results = np.empty(batch.starts.size - 1)
        ends = np.full((2, self._width), -np.inf)
        ends[BACKWARD, : self._states] = 0
        pieces = [_Piece(0, batch.symbols, self._log_start, 0.0)]
        if batch.longest > self._piece_size:
            pieces = list(self._pieces(batch.symbols))
        likelihoods = None
        for first, symbols, log_entry, offset in reversed(pieces):
            ends[FORWARD] = log_entry
            starts = batch.starts if len(pieces) == 1 else Batch.of(symbols).starts
            passes.expect(
                *tables, _indices(symbols), starts, ends, first == 0, rows, factors, counts, results
            )
            if likelihoods is None:
                likelihoods = results + offset
            ends[BACKWARD] = rows[BACKWARD, 0]
            if posteriors is not None:
                size = symbols.size
                posteriors[first : first + size] = rows[FORWARD, :size, : self._states]
        assert likelihoods is not None
        return likelihoods, Parameters(*counts)

    def posteriors(self, sequence: np.ndarray) -> np.ndarray:
        posteriors = np.empty((sequence.size, self._states))
        if self._expect(Batch.of(sequence), posteriors)[0][0] == -np.inf:
            raise InputError("the model cannot emit this sequence, so it has no posteriors")
        return posteriors

    def expected_counts(self, batches: list[Batch], cpu: int | None) -> tuple[float, Parameters]:
        """The E-step: the total log-likelihood, and how often each parameter is used."""
        total, done, sums = 0.0, 0, [0.0, 0.0, 0.0]
        for likelihoods, counts in ordered_map(self._expect, batches, cpu):
            if likelihoods.min() == -np.inf:
                raise InputError(
                    f"sequence {done + likelihoods.argmin()}: the model cannot emit it; "
                    "leave it out, or start from a model without the zero that forbids it"
                )
            total, done = total + float(likelihoods.sum()), done + likelihoods.size
            sums = [before + more for before, more in zip(sums, counts, strict=True)]
        start, transitions, emissions = map(np.asarray, sums)
        return total, Parameters(
            start[: self._states],
            as_matrix(self._tables, transitions),
            emissions.T[: self._states],
        )
