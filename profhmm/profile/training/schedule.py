"""Rounds of Baum-Welch, from a given profile or from a first alignment.

The nodes are settled on a bounded sample. Only the last round sees all the sequences, so time
grows in proportion to their number.
"""

from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.core.messages import log
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import Progress, no_progress
from profhmm.profile.align import check_cells
from profhmm.profile.counts import Counts
from profhmm.profile.estimate import estimate_profile, normalised_transitions, target_entropy
from profhmm.profile.model import Profile
from profhmm.profile.training.baum_welch import Family, Iterate, iterates
from profhmm.profile.training.domains import Domains, find_domains, is_repeat, stretches
from profhmm.profile.training.progressive import progressive_alignment
from profhmm.profile.training.surgery import first_profile, with_new_nodes
from profhmm.profile.window import max_hit_length

MAX_SEED_LENGTH = 8_000
# The first alignment has as many sequences as fit this many cells, within these bounds.
_SEED_CELLS, _FEWEST_SEEDS, _MOST_SEEDS = 100_000_000, 6, 150
_SAMPLE = 1_000
_MOST_EARLY_ROUNDS = 8
# An early round's iterations, and the share of changed nodes that counts as settled. A large family
# says more than its first alignment saw, so it has further to go.
_SMALL_FAMILY, _LARGE_FAMILY = (2, 0.03), (4, 0.01)


@dataclass(frozen=True)
class TrainSettings:
    keep_length: bool = False
    max_iterations: int = 20  # of the last round
    tolerance: float = 3e-4  # a round ends when an iteration gains fewer nats per sequence and node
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


def _restarted(initial: Profile) -> Profile:
    """The cutoffs, map and statistics of a profile do not carry over."""
    empty = np.zeros(initial.match.shape)
    profile = estimate_profile("", initial.alphabet, Counts(empty, empty, initial.transitions))
    profile.match[1:] = initial.match[1:]
    profile.transitions = normalised_transitions(np.maximum(initial.transitions, 1e-30))
    profile.reference, profile.structure = initial.reference, initial.structure
    profile.mask = initial.mask
    return profile


@dataclass
class Trainer:
    """Of sequences of which some have residues."""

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
        if size and usable.size > size:
            usable = np.sort(np.random.default_rng(self.settings.seed).permutation(usable)[:size])
        return stretches(self.sequences, starts[usable], starts[usable + 1])

    def _from_nothing(self) -> Profile:
        lengths = self.sequences.lengths
        if np.median(lengths[lengths > 0]) > MAX_SEED_LENGTH:
            raise InputError(
                f"{self.sequences.source}: most sequences exceed {MAX_SEED_LENGTH:,} residues, the "
                "limit for learning from nothing; cut out the domain, or give a profile with --init"
            )
        mean_square = np.mean(lengths[lengths <= MAX_SEED_LENGTH] ** 2.0)
        size = int(np.clip(_SEED_CELLS / mean_square, _FEWEST_SEEDS, _MOST_SEEDS))
        seeds = self._sample(size, MAX_SEED_LENGTH)
        codes = progressive_alignment(seeds.encode(self.alphabet), seeds.starts, self.alphabet)
        return first_profile(codes, self.alphabet, self.settings.ere)

    def _round(self, profile: Profile, domains: Domains, iterations: int) -> Iterate:
        family = Family(domains.block.encode(self.alphabet), domains.block.starts, domains.weights)
        target = target_entropy(self.alphabet, profile.length, self.settings.ere)
        number, objective = self.history[-1].round + 1 if self.history else 1, -np.inf
        steps = islice(iterates(profile, family, target, self.cpu), iterations + 1)
        for iteration, step in enumerate(steps):
            terms = step.log_likelihood, step.log_prior
            gain, objective = sum(terms) - objective, sum(terms)
            if gain < 0:  # at the optimum, by the rounding of single precision
                break
            best, sequences = step, max(step.profile.effective_count or 1, 1)
            self.history.append(Step(number, iteration, profile.length, *terms, objective))
            self.progress(None)
            if gain < self.settings.tolerance * sequences * profile.length:
                break
        return best

    def _warn_of_strays(self, domains: Domains, profile: str) -> None:
        if 2 * domains.members < len(domains.block):
            log.warning(
                "%s: only %d of %d sequences match %s; check that they are of one family",
                self.sequences.source,
                domains.members,
                len(domains.block),
                profile,
            )

    def _settle(
        self, profile: Profile, sample: SequenceBlock, domains: Domains, given: bool
    ) -> tuple[Profile, Domains]:
        """Short rounds with surgery between them, until it changes little."""
        iterations, settled = _LARGE_FAMILY if len(sample) > 2 * _MOST_SEEDS else _SMALL_FAMILY
        keep_length = self.settings.keep_length or "m" in profile.mask
        # Next to a tandem repeat lies another copy, which is as conserved as the domain.
        grow_ends = not keep_length and not (given and is_repeat(profile, sample, self.cpu))
        for _ in range(_MOST_EARLY_ROUNDS):
            trained = self._round(profile, domains, iterations)
            profile, domains = trained.profile, find_domains(trained.profile, sample, self.cpu)
            if keep_length:
                break
            profile, changes = with_new_nodes(trained, domains, self.settings.ere, grow_ends)
            if changes:
                domains = find_domains(profile, sample, self.cpu)
            if changes <= settled * profile.length:
                break
        return profile, domains

    def train(self, initial: Profile | None) -> Profile:
        """The trained profile, nameless and uncalibrated."""
        self.sequences.encode(self.alphabet)  # the samples have no names to report a bad letter by
        profile = _restarted(initial) if initial else self._from_nothing()
        check_cells(self.sequences, profile.length)
        sample, everything = self._sample(_SAMPLE), self._sample()
        domains = find_domains(profile, sample, self.cpu)
        if initial:
            self._warn_of_strays(domains, f"profile {initial.name}")
        profile, domains = self._settle(profile, sample, domains, given=initial is not None)
        if len(everything) > len(sample):
            profile = self._round(profile, domains, self.settings.max_iterations).profile
            domains = find_domains(profile, everything, self.cpu)
        self._warn_of_strays(domains, "the trained profile")
        profile = self._round(profile, domains, self.settings.max_iterations).profile
        profile.sequence_count = len(domains.block)
        if initial:
            profile.accession, profile.description = initial.accession, initial.description
        if self.alphabet.is_nucleic:
            profile.max_length = max_hit_length(profile)
        return profile
