"""Domain alignments as lines of text."""

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.profile.decode import Decoded, Stretches
from profhmm.search.domains.envelopes import FIRST_MATCH, FIRST_NODE, LAST_MATCH, LAST_NODE
from profhmm.search.group import ProfileGroup

_PROFILE, _MIDLINE, _TARGET, _CONFIDENCE, _REFERENCE, _STRUCTURE = range(6)
_DOT, _SPACE, _PLUS, _DASH, _STAR, _ZERO, _NEWLINE = b". +-*0\n"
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
) -> int:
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
        for line in range(len(lines)):
            lines[line, column] = _NEWLINE
        column += 1
    return column


def domain_alignments(
    group: ProfileGroup,
    residues: np.ndarray,
    stretches: Stretches,
    decoded: Decoded,
    summary: np.ndarray,
    chosen: np.ndarray,
) -> np.ndarray:
    """[chosen envelope, line] as objects, in the order of `DomainAlignment`."""
    widths = stretches.stops - stretches.starts + group.lengths[stretches.profiles] + 1
    lines = np.empty((_STRUCTURE + 1, widths[chosen].sum()), np.uint8)
    used = _draw(
        decoded,
        summary,
        chosen,
        stretches.starts,
        group.scores.starts[stretches.profiles],
        residues,
        np.frombuffer(group.alphabet.symbols.encode(), np.uint8),
        group.scores.emissions,
        group.marks,
        lines,
    )
    texts = np.array([line[:used].tobytes().decode().split("\n")[:-1] for line in lines], object)
    for line, name in ((_REFERENCE, "reference"), (_STRUCTURE, "structure")):
        lacking = np.array([not getattr(profile, name) for profile in group.profiles])
        texts[line, lacking[stretches.profiles[chosen]]] = ""
    return texts.T
