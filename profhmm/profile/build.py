"""Build a profile from an alignment: weights, match columns, counts, effective count, priors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from profhmm.core.alignments import Alignment
from profhmm.core.alphabets import Alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.profile.columns import column_fill, residue_spans
from profhmm.profile.counts import Counts, count_alignment
from profhmm.profile.estimate import (
    LEAST_TOTAL_BITS,
    effective_counts,
    estimate_profile,
    masked_nodes,
    target_entropy,
)
from profhmm.profile.model import MAX_NODES, Profile, background
from profhmm.profile.weights import position_based_weights, voting_columns
from profhmm.profile.window import max_hit_length

_WIDEST_UNCHECKED = 5 * MAX_NODES  # weighing takes 500 bytes a column, so genomes are refused first


@dataclass(frozen=True)
class BuildSettings:
    """The names and meanings are those of hmmbuild's flags."""

    hand: bool = False  # RF annotation marks the match columns
    symfrac: float = 0.5  # otherwise, those where residues hold this much of the weight
    fragthresh: float = 0.5  # a row that fills no more of the columns is a fragment
    wnone: bool = False  # all rows weigh the same
    enone: bool = False  # the effective count is the number of rows
    eset: float | None = None  # or it is this
    ere: float | None = None  # or it gives this many bits per node,
    esigma: float = LEAST_TOTAL_BITS  # and at least this many in all

    def __post_init__(self) -> None:
        for name in ("symfrac", "fragthresh"):
            if not 0 <= getattr(self, name) <= 1:
                raise OptionError(f"{name} is {getattr(self, name)}; expected 0 to 1")
        for name in ("eset", "ere", "esigma"):
            if (value := getattr(self, name)) is not None and not 0 < value < 1e12:
                raise OptionError(f"{name} is {value}; expected a number above 0")
        if self.enone + (self.eset is not None) + (self.ere is not None) > 1:
            raise OptionError("enone, eset and ere each set the effective count; give only one")


def check_length(place: str, nodes: int) -> None:
    if not 0 < nodes <= MAX_NODES:
        remedy = "split it into shorter parts" if nodes else "give one that holds residues"
        raise InputError(
            f"{place}: {nodes:,} match columns, but a profile has 1 to {MAX_NODES:,}; {remedy}"
        )


def _at_nodes(marks: str, is_match: np.ndarray) -> str:
    return "".join(compress(marks, is_match.tolist())) if marks else ""


def _annotate(profile: Profile, alignment: Alignment, is_match: np.ndarray) -> None:
    profile.accession, profile.description = alignment.accession, alignment.description
    profile.cutoffs = dict(alignment.cutoffs)
    profile.sequence_count = len(alignment)
    profile.columns = is_match.nonzero()[0] + 1
    profile.reference = _at_nodes(alignment.reference, is_match)
    profile.structure = _at_nodes(alignment.structure, is_match)
    profile.mask = _at_nodes(alignment.mask, is_match)


def _weighted_counts(
    alignment: Alignment,
    alphabet: Alphabet,
    settings: BuildSettings,
    consume: bool,
    cpu: int | None,
) -> tuple[Counts, np.ndarray]:
    """The counts, and [column] whether it is a match column."""
    marked = alignment.reference_columns if settings.hand else None
    if settings.hand and marked is None:
        raise InputError(
            f"{alignment.place}: no RF annotation marks the match columns; add it, or drop --hand"
        )
    codes = alignment.encode(alphabet, in_place=consume, cpu=cpu)
    reach, lengths = residue_spans(codes, alphabet, cpu)
    # The gaps at the ends of a fragment are missing data, not deletions.
    is_whole = lengths > settings.fragthresh * alignment.width
    spans = np.where(is_whole[:, None], (0, alignment.width), reach)

    def match_columns(weights: np.ndarray) -> np.ndarray:
        if marked is not None:
            return marked
        residues, gaps = column_fill(codes, alphabet, spans, weights, cpu)
        # The margin lets an exact tie count as one whatever the rounding of the weights.
        return (residues > 0) & (residues >= (settings.symfrac - 1e-9) * (residues + gaps))

    weights = np.ones(len(codes))
    if alignment.width > _WIDEST_UNCHECKED:
        check_length(alignment.place, int(match_columns(weights).sum()))
    if not settings.wnone:
        voters = voting_columns(codes, alphabet, reach, cpu) if marked is None else marked
        weights = position_based_weights(codes, alphabet, voters, cpu)
    is_match = match_columns(weights)
    length = int(np.count_nonzero(is_match))
    if length == 0 and marked is None and lengths.any():
        raise InputError(
            f"{alignment.place}: no column is full enough to be a match column; lower --symfrac"
        )
    check_length(alignment.place, length)
    counts = count_alignment(codes, alphabet, spans, weights, is_match, cpu)
    for node in masked_nodes(_at_nodes(alignment.mask, is_match)):
        counts.match[node] = counts.match[node].mean()
    return counts, is_match


def _effective_counts(
    counts: list[Counts], alphabet: Alphabet, rows: list[float], settings: BuildSettings
) -> list[float]:
    if settings.eset or settings.enone:
        return [settings.eset or own for own in rows]
    lengths = [len(own.match) - 1 for own in counts]
    targets = [target_entropy(alphabet, n, settings.ere, settings.esigma) for n in lengths]
    return effective_counts(counts, alphabet, rows, targets)


def build_profiles(
    alignments: Sequence[Alignment],
    alphabet: Alphabet,
    settings: BuildSettings | None = None,
    *,
    consume: bool = False,
    cpu: int | None = 1,
) -> list[Profile]:
    """The uncalibrated profile of each alignment. `consume` lets it overwrite the rows."""
    settings = settings or BuildSettings()
    counted = [_weighted_counts(one, alphabet, settings, consume, cpu) for one in alignments]
    rows = [float(len(alignment)) for alignment in alignments]
    weights = _effective_counts([counts for counts, _ in counted], alphabet, rows, settings)
    profiles = []
    for alignment, (counts, is_match), effective in zip(alignments, counted, weights, strict=True):
        scaled = counts.scaled(effective / len(alignment))
        profile = estimate_profile(alignment.name, alphabet, scaled)
        profile.effective_count = effective
        _annotate(profile, alignment, is_match)
        for node in masked_nodes(profile.mask):
            profile.match[node] = background(alphabet)
        if alphabet.is_nucleic:
            profile.max_length = max_hit_length(profile)
        profiles.append(profile)
    return profiles


def build_profile(
    alignment: Alignment, alphabet: Alphabet, settings: BuildSettings | None = None
) -> Profile:
    return build_profiles([alignment], alphabet, settings)[0]
