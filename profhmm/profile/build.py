"""Build a profile from an alignment: weights, match columns, counts, effective count, priors."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from profhmm.core.alignments import Alignment
from profhmm.core.alphabets import Alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.profile.counts import count_alignment, observed_spans, occupied_columns
from profhmm.profile.estimate import (
    LEAST_TOTAL_BITS,
    effective_count,
    estimate_profile,
    target_entropy,
)
from profhmm.profile.model import MAX_NODES, Profile, background
from profhmm.profile.weights import position_based_weights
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


def _annotate(profile: Profile, alignment: Alignment, is_match: np.ndarray) -> None:
    profile.accession, profile.description = alignment.accession, alignment.description
    profile.cutoffs = dict(alignment.cutoffs)
    profile.sequence_count = len(alignment)
    profile.columns = np.flatnonzero(is_match) + 1
    profile.reference, profile.structure, profile.mask = (
        "".join(compress(marks, is_match))
        for marks in (alignment.reference, alignment.structure, alignment.mask)
    )


def build_profile(
    alignment: Alignment,
    alphabet: Alphabet,
    settings: BuildSettings | None = None,
    *,
    consume: bool = False,
) -> Profile:
    """The uncalibrated profile of an alignment. `consume` lets it overwrite the rows."""
    settings = settings or BuildSettings()
    is_match = alignment.reference_columns if settings.hand else None
    if settings.hand and is_match is None:
        raise InputError(
            f"{alignment.place}: no RF annotation marks the match columns; add it, or drop --hand"
        )
    codes, rows = alignment.encode(alphabet, in_place=consume), len(alignment)
    spans = observed_spans(codes, alphabet, settings.fragthresh)
    if alignment.width > _WIDEST_UNCHECKED:
        full = occupied_columns(codes, alphabet, spans, np.ones(rows), settings.symfrac)
        check_length(alignment.place, int((full if is_match is None else is_match).sum()))
    weights = (
        np.ones(rows)
        if settings.wnone
        else position_based_weights(codes, alphabet, columns=is_match)
    )
    if is_match is None:
        is_match = occupied_columns(codes, alphabet, spans, weights, settings.symfrac)
        if not is_match.any() and (codes != alphabet.gap).any():
            raise InputError(
                f"{alignment.place}: no column is full enough to be a match column; lower --symfrac"
            )
    length = int(is_match.sum())
    check_length(alignment.place, length)
    counts = count_alignment(codes, alphabet, spans, weights, is_match)
    masked = [
        node for node, mark in enumerate(compress(alignment.mask, is_match), 1) if mark == "m"
    ]
    counts.match[masked] = counts.match[masked].sum(axis=1, keepdims=True) / alphabet.size

    target = target_entropy(alphabet, length, settings.ere, settings.esigma)
    effective = settings.eset or (
        rows if settings.enone else effective_count(counts, alphabet, rows, target)
    )
    profile = estimate_profile(alignment.name, alphabet, counts.scaled(effective / rows))
    profile.match[masked] = background(alphabet)
    profile.effective_count = effective
    _annotate(profile, alignment, is_match)
    if alphabet.is_nucleic:
        profile.max_length = max_hit_length(profile)
    return profile
