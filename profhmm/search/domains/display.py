"""Domain alignments as lines of text."""

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.profile.decode import Decoded, Stretches
from profhmm.search.domains.envelopes import FIRST_MATCH, FIRST_NODE, LAST_MATCH, LAST_NODE
from profhmm.search.group import ProfileGroup
from profhmm.search.hits import DomainAlignment

_PROFILE, _MIDLINE, _TARGET, _CONFIDENCE, _REFERENCE, _STRUCTURE = range(6)
_DOT, _SPACE, _PLUS, _DASH, _STAR, _ZERO = b". +-*0"
_LOWER_CASE = 0x20


@inlined
def _put_node(marks: np.ndarray, row: int, lines: np.ndarray, column: int) -> None:
    """A column in which the target deletes the node."""
    lines[_PROFILE, column], lines[_MIDLINE, column] = marks[0, row], _SPACE
    lines[_TARGET, column], lines[_CONFIDENCE, column] = _DASH, _DOT
    lines[_REFERENCE, column], lines[_STRUCTURE, column] = marks[1, row], marks[2, row]


@kernel
def _draw(
    decoded: Decoded,
    summary: np.ndarray,
    chosen: np.ndarray,
    starts: np.ndarray,
    first_rows: np.ndarray,
    residues: np.ndarray,
    letters: np.ndarray,
    emissions: np.ndarray,
    marks: np.ndarray,
    lines: np.ndarray,
    ends: np.ndarray,
) -> None:
    column = 0
    for place in range(chosen.size):
        n = chosen[place]
        node = int(summary[n, FIRST_NODE])
        for i in range(int(summary[n, FIRST_MATCH]), int(summary[n, LAST_MATCH]) + 1):
            state, code = decoded.paths[decoded.path_starts[n] + i], residues[starts[n] + i]
            while node < state:
                _put_node(marks, first_rows[n] + node, lines, column)
                node, column = node + 1, column + 1
            row = first_rows[n] + max(state, 0)  # node 0's marks are dots
            _put_node(marks, row, lines, column)
            lines[_TARGET, column] = letters[code] | (0 if state > 0 else _LOWER_CASE)
            if state > 0:
                node += 1
                if marks[0, row] | _LOWER_CASE == letters[code] | _LOWER_CASE:
                    lines[_MIDLINE, column] = marks[0, row]
                elif emissions[row, code] > 0:
                    lines[_MIDLINE, column] = _PLUS
            tenths = int(decoded.confidence[decoded.path_starts[n] + i] * 10 + 0.5)
            lines[_CONFIDENCE, column] = _STAR if tenths > 9 else _ZERO + tenths
            column += 1
        for deleted in range(node, int(summary[n, LAST_NODE]) + 1):
            _put_node(marks, first_rows[n] + deleted, lines, column)
            column += 1
        ends[place] = column


def domain_alignments(
    group: ProfileGroup,
    residues: np.ndarray,
    stretches: Stretches,
    decoded: Decoded,
    summary: np.ndarray,
    chosen: np.ndarray,
) -> list[DomainAlignment]:
    """The alignments of the chosen envelopes."""
    room = (stretches.stops - stretches.starts + group.lengths[stretches.profiles])[chosen].sum()
    lines, ends = np.empty((6, room), np.uint8), np.empty(chosen.size, np.int64)
    letters = np.frombuffer(group.alphabet.symbols.encode(), np.uint8)
    first_rows, emissions = group.scores.starts[stretches.profiles], group.scores.emissions
    places = stretches.starts, first_rows
    _draw(decoded, summary, chosen, *places, residues, letters, emissions, group.marks, lines, ends)
    texts = [line[: ends.max(initial=0)].tobytes().decode("latin-1") for line in lines]
    alignments, start = [], 0
    for p, end in zip(stretches.profiles[chosen].tolist(), ends.tolist(), strict=True):
        top, midline, target, confidence, reference, structure = (t[start:end] for t in texts)
        profile, start = group.profiles[p], end
        annotation = profile.reference and reference, profile.structure and structure
        alignments.append(DomainAlignment(top, midline, target, confidence, *annotation))
    return alignments
