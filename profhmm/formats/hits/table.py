"""The rows of our table of hits, one for each domain. A kernel writes them, as they may be many."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from profhmm.formats.tables import cell, cells
from profhmm.native.kernel import inlined, kernel
from profhmm.native.text import (
    Words,
    literal,
    put_byte,
    put_bytes,
    put_decimal,
    put_integer,
    put_two_digits,
    put_word,
)
from profhmm.search.results.findings import Findings
from profhmm.search.results.hits import DomainAlignment
from profhmm.search.results.pages import Page, Searched

_SHOWN_LINES = [DomainAlignment._fields.index(line) for line in ("profile", "target", "confidence")]
_NUMBER_BYTES = 500  # hold all of a row but its words
_TAB, _NEWLINE, _PLUS, _MINUS, _DOT = b"\t\n+-."
_YES, _NO = literal("yes\t"), literal("no\t")
_NAME, _ACCESSION, _LENGTH, _THRESHOLD, _DESCRIPTION = _PROFILE_WORDS = range(5)
_WORDS_PER_PROFILE = len(_PROFILE_WORDS)


class _Texts(NamedTuple):
    titles: Words  # each hit's target and description
    profiles: Words
    profile_words: np.ndarray  # [hit]: where its profile's start
    alignments: Words  # three for each domain, or none


@kernel
def _word(out: np.ndarray, at: int, words: Words, index: int) -> int:
    return put_byte(out, put_word(out, at, words, index), _TAB)


@kernel
def _integer(out: np.ndarray, at: int, value: int) -> int:
    return put_byte(out, put_integer(out, at, value), _TAB)


@kernel
def _bits(out: np.ndarray, at: int, value: float) -> int:
    return put_byte(out, put_decimal(out, at, value, 1), _TAB)


@kernel
def _evalue(out: np.ndarray, at: int, value: float) -> int:
    return put_byte(out, put_two_digits(out, at, value), _TAB)


@inlined
def _domain_cells(out: np.ndarray, at: int, domain: Any) -> int:
    at = _bits(out, at, domain.score)
    at = _evalue(out, at, domain.c_evalue)
    at = _evalue(out, at, domain.i_evalue)
    on_profile = domain.hmm_from, domain.hmm_to
    for place in (*on_profile, domain.ali_from, domain.ali_to, domain.env_from, domain.env_to):
        at = _integer(out, at, place)
    return at


@kernel
def _write(
    hits: np.ndarray, domains: np.ndarray, counts: np.ndarray, texts: _Texts, out: np.ndarray
) -> int:
    at = first = 0
    for h in range(hits.size):
        hit, profile, number = hits[h], texts.profile_words[h], 0
        for d in range(first, first + hit.domains):
            if not domains[d].reported:
                continue
            domain, number = domains[d], number + 1
            at = _word(out, at, texts.titles, 2 * h)
            at = _word(out, at, texts.profiles, profile + _NAME)
            at = _word(out, at, texts.profiles, profile + _ACCESSION)
            at = _bits(out, at, hit.score)
            at = _evalue(out, at, hit.evalue)
            at = _bits(out, at, hit.bias)
            at = _integer(out, at, number)
            at = _domain_cells(out, at, domain)
            strand = _PLUS if hit.step > 0 else _MINUS if hit.step < 0 else _DOT
            at = put_byte(out, put_byte(out, at, strand), _TAB)
            at = _integer(out, at, counts[h])
            at = _bits(out, at, domain.bias)
            at = put_byte(out, put_decimal(out, at, domain.accuracy, 2), _TAB)
            at = _integer(out, at, hit.length)
            at = _word(out, at, texts.profiles, profile + _LENGTH)
            at = put_bytes(out, at, _YES if domain.included else _NO)
            at = _word(out, at, texts.profiles, profile + _THRESHOLD)
            at = _word(out, at, texts.titles, 2 * h + 1)
            at = _word(out, at, texts.profiles, profile + _DESCRIPTION)
            for line in range(3 if texts.alignments.starts.size > 1 else 0):
                at = _word(out, at, texts.alignments, 3 * d + line)
            out[at - 1] = _NEWLINE
        first += hit.domains
    return at


def _profile_words(profile: Searched) -> list[str]:
    info = profile.info
    words = info.name, info.accession, str(info.length), profile.threshold, info.description
    return list(map(cell, words))


def _rows(findings: Findings, profiles: Mapping[int, Searched], alignments: bool) -> str:
    found, places = np.unique(findings.hits["profile"], return_inverse=True)
    texts = _Texts(
        Words.of(cells(findings.titles.ravel().tolist())),
        Words.of([text for p in found.tolist() for text in _profile_words(profiles[p])]),
        places * _WORDS_PER_PROFILE,
        Words.of(findings.alignments[:, _SHOWN_LINES].ravel().tolist() if alignments else []),
    )
    counts, title_bytes = findings.reported_counts, np.diff(texts.titles.starts[::2])
    profile_bytes = np.diff(texts.profiles.starts[::_WORDS_PER_PROFILE])[places]
    room = counts @ (title_bytes + profile_bytes + _NUMBER_BYTES) + texts.alignments.text.size
    out = np.empty(room, np.uint8)
    return str(out[: _write(findings.hits, findings.domains, counts, texts, out)].data, "utf-8")


def table_rows(page: Page, alignments: bool = False) -> Iterator[str]:
    """The page's rows, many to a string."""
    return (_rows(findings, page.profiles, alignments) for findings in page.findings.in_runs())
