"""What a search is asked to do."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from profhmm.core.errors import InputError
from profhmm.search.results.hits import ProfileInfo


class Bar(NamedTuple):
    """Passed by a score at least, and an E-value at most, this large."""

    score: float = -math.inf
    evalue: float = math.inf


class Rule(NamedTuple):
    """What is reported, and what of that is included, that is, taken for a true member."""

    name: str
    target: Bar = Bar(evalue=10)
    domain: Bar = Bar(evalue=10)
    included_target: Bar = Bar(evalue=0.01)
    included_domain: Bar = Bar(evalue=0.01)


Rules = Callable[[ProfileInfo], Rule]


class MissingCutoffError(InputError):
    pass


def cutoff_rules(tag: str) -> Rules:
    """Each profile's own GA, TC or NC cutoffs."""

    def rule(profile: ProfileInfo) -> Rule:
        if tag not in profile.cutoffs:
            raise MissingCutoffError(profile.name)
        target, domain = map(Bar, profile.cutoffs[tag])
        return Rule(tag, target, domain, target, domain)

    return rule


class Filters(NamedTuple):
    """The P-value that a pair needs at each stage; 1 lets all through. None is HMMER's default."""

    ungapped: float | None = None
    viterbi: float | None = None
    forward: float | None = None
    bias: bool = True
    seeded: bool = False  # whether only diagonals with a good word are scored at first


NO_FILTERS = Filters(1.0, 1.0, 1.0, False)


@dataclass(frozen=True)
class Settings:
    rules: Rules = lambda _: Rule("E<=10")
    filters: Filters = Filters()  # noqa: RUF009
    correct_bias: bool = True
    glocal: bool = False
    scan: bool = False  # E-values count the profiles, not the targets
    search_space: float | None = None  # -Z; in megabases for nucleotide profiles
    domain_space: float | None = None  # --domZ
    alignments: bool = False
    genetic_code: int = 11
