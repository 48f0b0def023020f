"""The records that a search gives. Scores are in bits; coordinates are 1-based and inclusive."""

from typing import NamedTuple

from profhmm.profile.model import Profile


class ProfileInfo(NamedTuple):
    name: str
    accession: str
    description: str
    length: int
    cutoffs: dict[str, tuple[float, float]]
    max_length: int | None  # set for nucleotide profiles alone

    @classmethod
    def of(cls, profile: Profile) -> "ProfileInfo":
        names = profile.name, profile.accession, profile.description
        window = profile.max_length if profile.alphabet.is_nucleic else None
        return cls(*names, profile.length, profile.cutoffs, window)


class DomainAlignment(NamedTuple):
    """Lines of equal length, as HMMER prints them."""

    profile: str  # the consensus, with `.` over inserts
    midline: str  # the consensus where the target has it, `+` where it scores above 0
    target: str  # lower case in inserts, `-` in deletions
    confidence: str  # posterior probabilities in tenths; `*` is 0.95 or more
    reference: str  # the profile's RF annotation, if it has any
    structure: str


class Domain(NamedTuple):
    """On the minus strand, a `from` on the target is larger than its `to`."""

    score: float
    bias: float
    c_evalue: float  # among the targets that were reported
    i_evalue: float  # among all targets
    hmm_from: int
    hmm_to: int
    ali_from: int
    ali_to: int
    env_from: int
    env_to: int
    accuracy: float  # the mean posterior probability of the envelope's residues
    included: bool
    alignment: DomainAlignment | None


class DomainCounts(NamedTuple):
    """How the target was split, as in HMMER's --tblout."""

    expected: float
    regions: int
    clustered: int
    overlaps: int
    envelopes: int


class Hit(NamedTuple):
    """A profile's match to a protein, to one reading frame of DNA, or to one locus of DNA."""

    profile: ProfileInfo
    profile_index: int  # from 0, in its library
    target: str
    description: str
    target_index: int  # from 0, in its file
    target_length: int
    strand: str  # "+" or "-" on DNA, else ""
    orf: tuple[int, int] | None  # the translated stretch of DNA
    score: float
    bias: float
    evalue: float
    included: bool
    threshold: str  # the name of the rule that it passed
    domains: list[Domain]  # those that pass the domain threshold; there may be none
    best_domain: Domain
    counts: DomainCounts


class Report(NamedTuple):
    """The hits of one query, best first. The query is a profile, or in a scan a sequence."""

    name: str
    accession: str
    description: str
    length: int
    hits: list[Hit]
    search_space: float  # Z: E-value = P-value x Z
    domain_space: float  # domZ
