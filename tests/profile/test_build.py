import io
import math
from pathlib import Path

import numpy as np
import pytest
from pyhmmer import easel, plan7

from profhmm.api.inputs.alignments import alignments_of
from profhmm.core.alignments import Alignment
from profhmm.core.alphabets import AMINO, DNA
from profhmm.formats.alignments import write_alignment
from profhmm.profile.build import BuildSettings, build_profile
from profhmm.profile.counts import count_alignment
from profhmm.profile.mixtures import Mixture, pseudocounts
from profhmm.profile.model import (
    DELETE_TO_MATCH,
    INSERT_TO_MATCH,
    MATCH_TO_DELETE,
    MATCH_TO_INSERT,
    MATCH_TO_MATCH,
    background,
)
from profhmm.profile.single import single_sequence_profile
from profhmm.profile.weights import position_based_weights

FAMILIES = Path(__file__).parents[2] / "data/families"
PEER_ALPHABETS = {AMINO: easel.Alphabet.amino(), DNA: easel.Alphabet.dna()}


def matrix(*rows):
    return np.array([list(row.encode()) for row in rows], np.uint8)


def peer_profile(alignment, alphabet, **options):
    write_alignment(text := io.BytesIO(), alignment)
    letters = PEER_ALPHABETS[alphabet]
    with easel.MSAFile(io.BytesIO(text.getvalue()), digital=True, alphabet=letters) as f:
        return plan7.Builder(letters, **options).build_msa(f.read(), plan7.Background(letters))[0]


def assert_same(ours, theirs):
    assert ours.length == theirs.M
    assert ours.match[1:] == pytest.approx(np.asarray(theirs.match_emissions)[1:], abs=1e-4)
    assert ours.insert == pytest.approx(np.asarray(theirs.insert_emissions), abs=1e-4)
    transitions = np.array(theirs.transition_probabilities)
    transitions[0, DELETE_TO_MATCH:] = 1, 0  # there is no such state
    assert ours.transitions == pytest.approx(transitions, abs=1e-4)
    if ours.alphabet.is_nucleic:
        theirs.write(text := io.BytesIO())
        assert f"MAXL  {ours.max_length}\n".encode() in text.getvalue()


def test_copies_share_one_weight():
    weights = position_based_weights(DNA.code_table[matrix("AAAA", "AAAA", "CCCC")], DNA)
    assert weights == pytest.approx([0.75, 0.75, 1.5])


def test_paths_are_counted_with_insert_beside_delete_as_a_match():
    codes = DNA.code_table[matrix("A-CG", "ATCG", "AT-G", "A--R")]
    is_match = np.array([True, False, True, True])
    counts = count_alignment(codes, DNA, np.tile([0, 4], (4, 1)), np.ones(4), is_match)
    assert counts.match[1:].tolist() == [[4, 0, 0, 0], [0, 2, 0, 1], [0.5, 0, 3.5, 0]]
    assert counts.insert[1].tolist() == [0, 0, 0, 1]
    leaving = [MATCH_TO_MATCH, MATCH_TO_INSERT, MATCH_TO_DELETE, INSERT_TO_MATCH]
    assert counts.transitions[1, leaving].tolist() == [2, 1, 1, 1]


def test_posterior_mean_is_the_integral():
    weights, alphas = (np.array([0.3, 0.7]), np.array([[2.0, 5.0], [4.0, 1.5]]))
    p = np.linspace(0, 1, 20_001)
    density = sum(
        weight
        * math.gamma(a + b)
        / math.gamma(a)
        / math.gamma(b)
        * p ** (a - 1)
        * (1 - p) ** (b - 1)
        for weight, (a, b) in zip(weights, alphas, strict=True)
    )
    posterior = density * p**2.5 * (1 - p)
    counts = np.array([[2.5, 1.0]])
    (totals,) = counts + pseudocounts(counts, Mixture.of(weights, alphas))
    assert totals[0] / totals.sum() == pytest.approx(posterior @ p / posterior.sum(), abs=1e-5)


@pytest.mark.parametrize("file", ["fn3.sto", "globins4.sto", "Aldedh.afa"])
def test_real_families_as_hmmer_builds_them(file):
    (alignment,) = alignments_of(FAMILIES / file)
    ours, theirs = build_profile(alignment, AMINO), peer_profile(alignment, AMINO)
    assert ours.effective_count == pytest.approx(theirs.nseq_effective, rel=1e-5)
    assert_same(ours, theirs)


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        (BuildSettings(), {}),
        (BuildSettings(hand=True), {"architecture": "hand"}),
        (BuildSettings(symfrac=0.81, fragthresh=1), {"symfrac": 0.81, "fragthresh": 1}),
        (BuildSettings(wnone=True, enone=True), {"weighting": "none", "effective_number": "none"}),
        (BuildSettings(eset=2.5), {"effective_number": 2.5}),
        (BuildSettings(ere=1.5), {"ere": 1.5}),
    ],
)
@pytest.mark.parametrize("alphabet", [AMINO, DNA], ids=str)
def test_fragments_and_ambiguity_codes_as_hmmer_builds_them(alphabet, settings, options):
    random = np.random.default_rng(1)
    letters = np.frombuffer(alphabet.symbols[: alphabet.stop].encode(), np.uint8)
    rows = np.tile(random.choice(letters[: alphabet.size], 60), (25, 1))
    rows = np.where(random.random(rows.shape) < 0.3, random.choice(letters, rows.shape), rows)
    rows[random.random(rows.shape) < random.choice([0.05, 0.7], 60, p=[0.8, 0.2])] = ord("-")
    rows[:5, 20:] = rows[5:9, :35] = rows[9, :10] = rows[9, 30:] = rows[10] = ord("-")
    reference = "".join(random.choice(list("xxx."), 60))
    alignment = Alignment(rows, [f"r{n}" for n in range(25)], name="made", reference=reference)
    ours = build_profile(alignment, alphabet, settings)
    assert_same(ours, peer_profile(alignment, alphabet, **options))


def test_masked_columns_score_nothing():
    alignment = Alignment(matrix("WWWW", "WWWW"), ["a", "b"], mask=".m..")
    profile = build_profile(alignment, AMINO)
    assert profile.match[2] == pytest.approx(background(AMINO))
    assert profile.match[3].max() > 0.5


@pytest.mark.parametrize(
    ("alphabet", "letters"), [(AMINO, "ACDEFGHIKLMNPQRSTVWYBJZOUX"), (DNA, "ACGTNRYACGT")], ids=str
)
def test_single_sequence_as_phmmer_builds_it(alphabet, letters):
    peer = PEER_ALPHABETS[alphabet]
    query = easel.TextSequence(name="query", sequence=letters).digitize(peer)
    theirs = plan7.Builder(peer).build(query, plan7.Background(peer))[0]
    assert_same(
        single_sequence_profile("query", alphabet.encode(letters.encode()), alphabet), theirs
    )
