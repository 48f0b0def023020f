"""Rounds of Baum-Welch, from a given profile or from a first alignment.

The nodes are settled on a bounded sample. Only the last round sees all the sequences, so time
grows in proportion to their number.
"""

from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.core.sequences import SequenceBlock, offsets
from profhmm.core.threads import Progress, no_progress
from profhmm.profile.align import accurate_paths, check_cells
from profhmm.profile.counts import Counts, count_alignment
from profhmm.profile.estimate import (
    effective_count,
    estimate_profile,
    normalised_transitions,
    target_entropy,
)
from profhmm.profile.layout import Paths, alignment_from_paths
from profhmm.profile.model import Profile
from profhmm.profile.scores import null_score
from profhmm.profile.training.baum_welch import Family, Iterate, iterates
from profhmm.profile.training.expectation import training_scores
from profhmm.profile.training.guide_tree import merge_order, sequence_distances
from profhmm.profile.training.progressive import GapCosts, progressive_alignment
from profhmm.profile.training.surgery import column_counts, conserved_stretch
from profhmm.profile.weights import position_based_weights, residue_spans
from profhmm.profile.window import max_hit_length

MAX_SEED_LENGTH = 8_000
_SEEDS, _LEAST_SEEDS, _SEED_CELLS = 250, 6, 300_000_000
_SAMPLE = 1_000
_SURGERY_ROUNDS, _ITERATIONS_BETWEEN = 2, 3
_MARGIN = 50  # residues of each flank that a round sees
_COSTS = GapCosts()


@dataclass(frozen=True)
class TrainSettings:
    keep_length: bool = False
    max_iterations: int = 20  # of the last round
    tolerance: float = 3e-4  # it ends when an iteration gains fewer nats per sequence and node
    ere: float | None = None  # bits per node, as in `build`
    seed: int = 42

    def __post_init__(self) -> None:
        for name, least in {"max_iterations": 1, "tolerance": 0, "ere": 0.01, "seed": 0}.items():
            if (value := getattr(self, name)) is not None and not value >= least:
                raise OptionError(f"{name} is {value}; expected {least} or more")


class Step(NamedTuple):
    """One row of the history. Within a round the objective never falls."""

    round: int
    iteration: int  # 0 is the profile that the round starts from
    length: int
    log_likelihood: float
    log_prior: float
    objective: float


def _stretches(block: SequenceBlock, firsts: np.ndarray, ends: np.ndarray) -> SequenceBlock:
    """Nameless sequences letters[firsts[n]:ends[n]], which are in order and do not overlap."""
    runs = np.diff(np.column_stack([firsts, ends]).ravel(), prepend=0, append=block.letters.size)
    letters = block.letters[np.repeat(np.arange(runs.size) % 2 == 1, runs)]
    nameless = np.zeros(firsts.size + 1, np.int64)
    return SequenceBlock(block.source, letters, offsets(ends - firsts), b"", nameless)


class _Domains(NamedTuple):
    """Sequences cut down to their domains and a margin."""

    block: SequenceBlock
    states: np.ndarray
    weights: np.ndarray


@dataclass
class Trainer:
    sequences: SequenceBlock
    alphabet: Alphabet
    settings: TrainSettings = field(default_factory=TrainSettings)
    cpu: int | None = None
    progress: Progress = no_progress
    history: list[Step] = field(default_factory=list, init=False)

    def _sample(self, size: int | None = None, longest: float = np.inf) -> SequenceBlock:
        """At most `size` of the sequences that have residues."""
        lengths, starts = self.sequences.lengths, self.sequences.starts
        usable = np.flatnonzero((lengths > 0) & (lengths <= longest))
        chosen = np.sort(np.random.default_rng(self.settings.seed).permutation(usable)[:size])
        return _stretches(self.sequences, starts[chosen], starts[chosen + 1])

    def _target_bits(self, nodes: int) -> float:
        return target_entropy(self.alphabet, nodes, self.settings.ere)

    def _estimate(self, codes: np.ndarray, weights: np.ndarray, is_match: np.ndarray) -> Profile:
        spans = residue_spans(codes, self.alphabet)[0]
        counts = count_alignment(codes, self.alphabet, spans, weights, is_match)
        total, target = weights.sum(), self._target_bits(int(is_match.sum()))
        scale = effective_count(counts, self.alphabet, total, target) / total
        return estimate_profile("", self.alphabet, counts.scaled(scale))

    def _first_profile(self) -> Profile:
        seeds = self._sample(_SEEDS, MAX_SEED_LENGTH)
        if len(seeds) == 0:
            raise InputError(
                f"{seeds.source}: all sequences are longer than {MAX_SEED_LENGTH:,} residues, the "
                "limit for learning from nothing; cut out the domain, or give a profile with --init"
            )
        affordable = int(_SEED_CELLS / seeds.lengths.mean() ** 2)
        seeds = self._sample(min(_SEEDS, max(_LEAST_SEEDS, affordable)), MAX_SEED_LENGTH)
        residues = seeds.encode(self.alphabet)
        merges = merge_order(sequence_distances(residues, seeds.starts))
        codes = progressive_alignment(residues, seeds.starts, self.alphabet, merges, _COSTS)
        weights = position_based_weights(codes, self.alphabet)
        return self._estimate(codes, weights, column_counts(codes, self.alphabet, weights, True)[1])

    def _domains(self, profile: Profile, block: SequenceBlock) -> _Domains:
        residues, starts = block.encode(self.alphabet), block.starts
        paths, nats = accurate_paths(training_scores(profile), residues, starts, self.cpu)
        matched = np.flatnonzero(paths.states > 0)
        bounds = np.searchsorted(matched, starts)
        codes = np.full((len(block), profile.length), self.alphabet.gap, np.uint8)
        rows = np.repeat(np.arange(len(block), dtype=np.int32), np.diff(bounds))
        codes[rows, paths.states[matched] - 1] = residues[matched]
        weights = position_based_weights(codes, self.alphabet)
        # A stray sequence is unlike all others, which would give it the largest weight of all.
        is_member = 1 / (1 + np.exp(np.clip(null_score(block.lengths) - nats, -30, 30)))
        weights = (weights + 1e-6) * is_member
        weights *= max(is_member.sum(), 1) / weights.sum()

        matched = np.append(matched, 0)
        firsts = np.clip(matched[bounds[:-1]] - _MARGIN, starts[:-1], starts[1:] - 1)
        ends = np.clip(matched[bounds[1:] - 1] + 1 + _MARGIN, firsts + 1, starts[1:])
        cut = _stretches(block, firsts, ends)
        return _Domains(
            cut, _stretches(replace(block, letters=paths.states), firsts, ends).letters, weights
        )

    def _round(self, profile: Profile, block: SequenceBlock, iterations: int) -> Iterate:
        cut, _, weights = self._domains(profile, block)
        family = Family(cut.encode(self.alphabet), cut.starts, weights)
        steps = iterates(profile, family, self._target_bits(profile.length), self.cpu)
        number, before = self.history[-1].round + 1 if self.history else 1, -np.inf
        for iteration, step in enumerate(islice(steps, iterations + 1)):
            terms = step.log_likelihood, step.log_prior
            self.history.append(Step(number, iteration, profile.length, *terms, sum(terms)))
            self.progress(None)
            enough = self.settings.tolerance * max(step.profile.effective_count or 1, 1) * profile.length
            if sum(terms) - before < enough:
                break
            before = sum(terms)
        return step

    def _surgery(self, trained: Iterate, block: SequenceBlock) -> Profile:
        cut, states, weights = self._domains(trained.profile, block)
        alignment = alignment_from_paths(trained.profile.length, cut, Paths(states))
        codes, is_node = alignment.encode(self.alphabet), np.asarray(alignment.reference_columns)
        counts, is_full = column_counts(codes, self.alphabet, weights, is_node)
        # Best paths make even unrelated residues look alike; expected counts hardly do.
        counts[is_node] = trained.counts.match[1:]
        full = np.flatnonzero(is_full)
        is_match = np.zeros_like(is_full)
        is_match[full[conserved_stretch(counts[full], self.alphabet, weights.sum())]] = True
        if np.array_equal(is_match, is_node):
            return trained.profile
        return self._estimate(codes, weights, is_match)

    def _restarted(self, initial: Profile) -> Profile:
        """The cutoffs, map and statistics of a profile do not carry over."""
        empty = np.zeros(initial.match.shape)
        profile = estimate_profile("", self.alphabet, Counts(empty, empty, initial.transitions))
        profile.match[1:] = initial.match[1:]
        profile.transitions = normalised_transitions(np.maximum(initial.transitions, 1e-30))
        profile.reference, profile.structure = initial.reference, initial.structure
        profile.mask = initial.mask
        return profile

    def train(self, initial: Profile | None) -> Profile:
        """The trained profile, nameless and uncalibrated."""
        self.sequences.encode(self.alphabet)  # the samples have no names to report a bad letter by
        profile = self._restarted(initial) if initial else self._first_profile()
        check_cells(self.sequences, profile.length)
        sample = self._sample(_SAMPLE)
        for _ in range(_SURGERY_ROUNDS):
            trained = self._round(profile, sample, _ITERATIONS_BETWEEN)
            profile = (
                trained.profile if self.settings.keep_length else self._surgery(trained, sample)
            )
        everything = self._sample()
        profile = self._round(profile, everything, self.settings.max_iterations).profile
        profile.sequence_count = len(everything)
        if initial:
            profile.accession, profile.description = initial.accession, initial.description
        if self.alphabet.is_nucleic:
            profile.max_length = max_hit_length(profile)
        return profile
