from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import profhmm
from profhmm.core.arrays import offsets
from profhmm.core.sequences import SequenceBlock
from profhmm.profile import best_path as kernels
from profhmm.profile import logspace
from profhmm.profile.align import accurate_paths
from profhmm.profile.layout import AlignmentLayout, Paths
from profhmm.profile.scores import configure, single_hit

FN3 = Path(__file__).parents[2] / "data/families/fn3.sto"
SEQUENCES = SequenceBlock.from_records("x", [("a one", b"qqAcdeF*"), ("b", b"WGHKYY"), ("c", b"")])
STATES = np.array([0, 0, 1, -1, -1, -1, 2, 0, 0, 1, -1, 3, 0, 0], np.int32)


@pytest.fixture(scope="module")
def fn3():
    return profhmm.build(FN3)[0]


def test_layout():
    confidence = np.linspace(1, 0, STATES.size, dtype=np.float32)
    alignment = AlignmentLayout(3, SEQUENCES, Paths(STATES, confidence)).alignment()
    assert [alignment.row(n) for n in range(3)] == ["qqAcdeF-*.", ".wG..h-Kyy", "..-...--.."]
    assert alignment.reference == "..x...xx.."
    assert (alignment.names, alignment.descriptions) == (["a", "b", "c"], ["one", "", ""])
    marks = [row.tobytes() for row in alignment.posteriors]
    assert marks == [b"*988765.5.", b".43..2.210", b".........."]
    assert alignment.posterior_consensus == "..6...52.."


def test_trimmed_layout():
    alignment = AlignmentLayout(3, SEQUENCES, Paths(STATES), trim=True).alignment()
    assert [alignment.row(n) for n in range(3)] == ["AcdeF-", "G..h-K", "-...--"]
    assert alignment.posteriors is None


def path_score(scores, residues, path):
    inside, t = np.flatnonzero(path), np.log(np.maximum(scores.transitions, 1e-300))
    loop = single_hit(residues.size).loop
    total = np.log(scores.entry[path[inside[0]]] * (1 - loop) ** 2)
    total += (residues.size - inside.size) * np.log(loop)
    total += scores.emissions[path[path > 0], residues[path > 0]].sum(dtype=float)
    for here, there in zip(path[inside[:-1]], path[inside[1:]], strict=True):
        if here < 0:
            assert there in (here, 1 - here)
            total += t[-here, 4 if there == here else 3]
        elif there in (here + 1, -here):
            total += t[here, 0 if there > 0 else 1]
        else:
            assert there > here
            total += t[here, 2] + t[here + 1 : there - 1, 6].sum() + t[there - 1, 5]
    return total


@pytest.mark.parametrize("seed", range(12))
def test_viterbi_path_has_the_log_space_score(fn3, seed, monkeypatch):
    monkeypatch.setattr(kernels, "_CELLS_PER_CALL", 1000)
    random, scores = np.random.default_rng(seed), configure([fn3])
    x = np.delete(fn3.match[1:].argmax(axis=1), range(30, 30 + 2 * seed))
    x = np.insert(x, [0] * seed + [15] * (seed % 5), random.integers(27, size=seed + seed % 5))
    x = (random.integers(20, size=1 + 10 * seed) if seed % 4 == 0 else x).astype(np.uint8)
    path = kernels.best_path(kernels.viterbi_table(scores), x)
    expected = logspace.viterbi(scores, x, single_hit(x.size)).score
    assert path_score(scores, x, path) == pytest.approx(expected, abs=1e-9)


def test_a_long_sequence_gets_the_path_of_its_fragment(fn3):
    domain = fn3.match[1:].argmax(axis=1).astype(np.uint8)
    flank = np.random.default_rng(0).integers(20, size=30_000, dtype=np.uint8)
    sequences = [domain, np.concatenate([flank, domain, flank]), domain[:0]]
    sequences += [np.tile(domain, copies) for copies in (500, 4)]
    starts = offsets([x.size for x in sequences])
    (states, _), _ = accurate_paths(configure([fn3]), np.concatenate(sequences), starts, 1)
    short, long, _, *repeats = np.split(states, starts[1:-1])
    assert_array_equal(short, np.arange(1, fn3.length + 1))
    assert_array_equal(long[30_005:-30_005], short[5:-5])
    assert not long[:29_990].any()
    for path in repeats:
        assert_array_equal(path[path != 0], short)
