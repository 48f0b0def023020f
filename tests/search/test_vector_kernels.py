"""The vector kernels against the log-space ones. test_widths.py reruns this at each width."""

import numpy as np
import pytest

import profhmm
from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.arrays import offsets
from profhmm.profile import logspace
from profhmm.profile.decode import Stretches, decode
from profhmm.profile.logspace import BEGIN
from profhmm.profile.model import INSERT, MATCH
from profhmm.profile.scores import configure, multi_hit, single_hit
from profhmm.profile.single import single_sequence_profile
from profhmm.profile.stripes import stripe_odds
from profhmm.search.domains.regions import find_regions
from profhmm.search.filters.bias import composition_odds
from profhmm.search.filters.forward import forward_scores
from profhmm.search.filters.seeds import index_targets
from profhmm.search.filters.ungapped import THIRDS_PER_NAT, best_segments, in_thirds
from profhmm.search.group import ProfileGroup
from profhmm.search.pairs import Pairs
from tests.helpers import noise, random_profile

LENGTHS = (1, 2, 7, 16, 17, 33, 64, 130)
# The second half delete freely, so that deletions cross many lanes.
PROFILES = [random_profile(n, n) for n in LENGTHS] + [
    random_profile(n, n, weights=(6, 1, 2, 2, 2, 1, 12)) for n in LENGTHS
]


def member(profile, seed):
    return profhmm.sample(profile, 2, seed=seed)[1][1]


def problem(profiles, texts_of):
    texts = [(p, text) for p, profile in enumerate(profiles) for text in texts_of(profile, p)]
    starts = offsets([len(text) for _, text in texts])
    residues = AMINO.encode("".join(text for _, text in texts).encode())
    return residues, Pairs(np.array([p for p, _ in texts]), starts[:-1], starts[1:])


def mixed_targets(profile, seed):
    twice = noise(9, seed) + member(profile, 1) + "XB" + noise(20, seed) + member(profile, 2)
    return [noise(1, seed), noise(90, seed), twice, member(profile, 3) + "*W"]


RESIDUES, PAIRS = problem(PROFILES, mixed_targets)


def each_pair(scores, pairs=PAIRS, residues=RESIDUES):
    for p, start, stop in zip(*pairs, strict=True):
        yield scores.only(p), residues[start:stop]


@pytest.mark.parametrize(("glocal", "dtype"), [(False, np.float32), (True, np.float64)])
def test_forward(glocal, dtype):
    scores = configure(PROFILES, glocal)
    expected = [logspace.forward(s, x, multi_hit(x.size)).score for s, x in each_pair(scores)]
    found = forward_scores(stripe_odds(scores, dtype), RESIDUES, PAIRS)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_backward_gives_the_expected_number_of_domains():
    scores = configure(PROFILES)
    tables = (logspace.posteriors(s, x, multi_hit(x.size)) for s, x in each_pair(scores))
    *_, expected = find_regions(
        stripe_odds(scores), RESIDUES, PAIRS, np.full(PAIRS.starts.size, -np.inf)
    )
    np.testing.assert_allclose(expected, [t.flanks[:, BEGIN].sum() for t in tables], rtol=1e-3)


def filter_viterbi(scores, residues):
    """Log-space Viterbi with free flank loops and 3 nats for them, as the filters define it."""
    flanks = multi_hit(residues.size)
    emissions = scores.emissions + np.float32(np.log(flanks.loop))
    transitions = scores.transitions.copy()
    transitions[:, [1, 4]] *= flanks.loop
    charged = scores._replace(emissions=emissions, transitions=transitions)
    return (
        logspace.viterbi(charged, residues, flanks).score - residues.size * np.log(flanks.loop) - 3
    )


def test_viterbi():
    group = ProfileGroup(PROFILES)
    found = group.viterbi_scores(RESIDUES, PAIRS, np.full(PAIRS.starts.size, np.inf))
    expected = np.array([filter_viterbi(s, x) for s, x in each_pair(group.scores)])
    finite = np.isfinite(found)
    assert finite.sum() > 40 and (expected[~finite] > 20).all()
    np.testing.assert_allclose(found[finite], expected[finite], atol=0.03)


def test_multi_hit_ungapped():
    group = ProfileGroup(PROFILES)
    segments, _ = group.segment_scores(RESIDUES, PAIRS)
    found = group.ungapped_scores(RESIDUES, PAIRS, segments, np.full(segments.size, np.inf))
    rows = np.repeat(group.lengths, group.lengths + 1)
    ungapped = group.scores._replace(
        emissions=(in_thirds(group.scores) / THIRDS_PER_NAT).astype(np.float32),
        transitions=np.tile([1.0, 0, 0, 0, 0, 0, 0], (rows.size, 1)),
        entry=2 / rows / (rows + 1),
    )
    expected = np.array([filter_viterbi(s, x) for s, x in each_pair(ungapped)])
    finite = np.isfinite(found) & (segments > 0)  # the filter takes no segment for less than 0
    assert finite.sum() > 30
    np.testing.assert_allclose(found[finite], expected[finite], atol=0.6)  # entries are rounded


@pytest.mark.parametrize("lengths", [(5, 20), (500, 350), (1, 14, 15, 16, 1300, 1100, 3)])
def test_best_segments_of_packed_profiles(lengths):
    group = ProfileGroup([random_profile(n, n) for n in lengths])
    residues, pairs = problem(
        group.profiles, lambda p, n: ["", noise(n + 1, n), p.consensus[-40:] + noise(300, n)]
    )
    bars = np.zeros(len(lengths)), np.zeros(pairs.starts.size)
    found = best_segments(group.ungapped, residues, pairs.starts, pairs.stops, *bars)
    for p, length in enumerate(lengths):
        thirds = in_thirds(group.scores.only(p))[1:].astype(int)
        for target, (_, start, stop) in enumerate(zip(*pairs, strict=True)):
            row, best = np.zeros(length + 1, int), 0
            for code in residues[start:stop]:
                row[1:] = np.maximum(row[:-1] + thirds[:, code], 0)
                best = max(best, row.max())
            assert found[p, target] == min(best, 255)


def test_seeds_find_strong_segments_and_invent_none():
    group = ProfileGroup([random_profile(n, n) for n in (3, 40, 90, 300)])
    residues, pairs = problem(
        group.profiles, lambda p, n: ["", "AX", noise(400, n), noise(n, n) + p.consensus[-25:]] * 30
    )
    starts, no_bars = np.append(pairs.starts, residues.size), (np.zeros(4), np.zeros(480))
    full = best_segments(group.ungapped, residues, pairs.starts, pairs.stops, *no_bars)
    seeded = group.seeded_segments(index_targets(residues, starts), residues, starts)
    assert (seeded <= full).all() and (full > 100).sum() == 90
    assert (seeded == full)[full > 100].all()


def test_bias_filter():
    group = ProfileGroup(PROFILES)
    odds = composition_odds(AMINO, np.array([profile.composition for profile in PROFILES]))
    found = group.bias_scores(RESIDUES, PAIRS)
    for n, (p, start, stop) in enumerate(zip(*PAIRS, strict=True)):
        leave_plain, leave_biased = 1 / (stop - start + 1), 1 / (group.lengths[p] / 8 + 1)
        moves = np.array([[1 - leave_plain, leave_plain], [leave_biased, 1 - leave_biased]])
        row = np.array([0.999, 0.001])
        for code in RESIDUES[start:stop]:
            row = row * [1, odds[p, code]] @ moves
        assert found[n] == pytest.approx(np.log(row.sum()), abs=1e-6)


def best_accuracy(table):
    """The largest sum of posteriors over legal paths, by the plain recurrence."""
    match = insert = np.full(table.cells.shape[1], -np.inf)
    before, after = 0.0, -np.inf
    for cells, flanks in zip(table.cells[1:], table.flanks[1:], strict=True):
        arriving = np.maximum(np.maximum(np.maximum.accumulate(match), insert), before)
        insert = np.maximum(match, insert) + cells[:, INSERT]
        match = np.append(-np.inf, arriving[:-1] + cells[1:, MATCH])
        before, after = before + flanks[0], max(after + flanks[2], match.max())
    return after


@pytest.mark.parametrize("matrix_cells", [1 << 20, 1])
@pytest.mark.parametrize(("glocal", "dtype"), [(False, np.float32), (True, np.float64)])
def test_decoding_with_and_without_checkpoints(glocal, dtype, matrix_cells):
    scores, lengths = configure(PROFILES, glocal), PAIRS.stops - PAIRS.starts
    found = decode(
        scores, stripe_odds(scores, dtype), RESIDUES, Stretches(*PAIRS, lengths), matrix_cells
    )
    for n, (single, residues) in enumerate(each_pair(scores)):
        table = logspace.posteriors(single, residues, single_hit(residues.size))
        own = slice(*found.path_starts[n : n + 2])
        path, confidence = found.paths[own], found.confidence[own]
        assert found.scores[n] == pytest.approx(table.score, abs=1e-3)
        assert confidence.sum() == pytest.approx(best_accuracy(table), abs=0.01)
        assert (np.diff(path[path > 0]) > 0).all()
        placed = np.flatnonzero(path)
        states = np.where(path[placed] > 0, MATCH, INSERT)
        expected = table.cells[placed + 1, abs(path[placed]), states]
        np.testing.assert_allclose(confidence[placed], expected, atol=1e-3)
        excess = table.cells[:, :, MATCH].sum(axis=0) @ np.expm1(single.emissions) / residues.size
        np.testing.assert_allclose(found.mean_odds[n], 1 + excess, atol=1e-3)


def test_paths_out_of_float_range_are_decoded_in_log_space():
    profile = random_profile(200, 1, sharpness=0.05, weights=(200, 1, 1, 9, 1, 2, 2))
    residues = AMINO.encode((profile.consensus[:120] + noise(300, 1) + profile.consensus).encode())
    scores, size = configure([profile]), np.array([residues.size])
    found = decode(scores, stripe_odds(scores), residues, Stretches(size * 0, size * 0, size, size))
    expected = logspace.forward(scores, residues, single_hit(residues.size)).score
    assert found.scores[0] == pytest.approx(expected, abs=1e-3)
    assert found.paths[-200:].tolist() == list(range(1, 201))


@pytest.mark.parametrize("nodes", [(30,), (700, 900, 50)])
def test_a_resumed_scan_finds_the_segments_that_cross_its_parts(nodes):
    profiles = [random_profile(length, seed) for seed, length in enumerate(nodes)]
    consensus = b"".join(profile.consensus.encode()[:30] for profile in profiles)
    residues = np.random.default_rng(0).integers(0, 20, 5000).astype(np.uint8)
    residues[2490 : 2490 + len(consensus)] = AMINO.encode(consensus)
    table, no_bars = ProfileGroup(profiles).ungapped, np.zeros(len(nodes))

    def best(step, resumes):
        starts = np.arange(0, residues.size, step)
        flags = (starts > 0) & resumes
        found = best_segments(table, residues, starts, starts + step, no_bars, 0 * starts, flags)
        return found.max(axis=1).tolist()

    assert best(10, resumes=True) == best(5000, resumes=False) != best(10, resumes=False)


@pytest.mark.parametrize("alphabet", [AMINO, DNA])
def test_repeats_add_up_in_the_viterbi_filter_except_on_dna(alphabet):
    query = np.random.default_rng(0).integers(0, alphabet.size, 60).astype(np.uint8)
    group = ProfileGroup([single_sequence_profile("query", query, alphabet)])
    part = query[: 20 if alphabet is DNA else 9]
    spacer = np.full(200, alphabet.stop, np.uint8)
    residues = np.concatenate([part, spacer, 0 * part + alphabet.stop, part, spacer, part])
    half = residues.size // 2
    pairs = Pairs(np.zeros(2, np.int64), np.array([0, half]), np.array([half, 2 * half]))
    once, twice = group.viterbi_scores(residues, pairs, np.full(2, np.inf))
    assert np.isfinite(twice) and (twice == once if alphabet is DNA else twice > once)
