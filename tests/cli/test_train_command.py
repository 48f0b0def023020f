from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pyhmmer
import pytest
from Bio import AlignIO, SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from numpy.testing import assert_allclose
from pyhmmer import easel, plan7

import profhmm
from profhmm.api.inputs.sequences import read_sequences
from profhmm.core.alphabets import AMINO, DNA
from profhmm.profile import align as kernels
from profhmm.profile.model import background
from profhmm.profile.training import schedule
from profhmm.profile.training.baum_welch import Family, iterates

FAMILIES = Path(__file__).parents[2] / "data/families"
KINASES = AlignIO.read(FAMILIES / "Pkinase.sto", "stockholm")
FN3 = AlignIO.read(FAMILIES / "fn3.sto", "stockholm")


def records(sequences):
    return [SeqRecord(Seq(text), f"s{n}", description="") for n, text in enumerate(sequences)]


def bare(rows):
    return records(str(row.seq).replace("-", "") for row in rows)


class Simulator:
    def __init__(self, alphabet=AMINO):
        self.random, self.letters = np.random.default_rng(0), list(alphabet.residues)
        self.frequencies = background(alphabet) / background(alphabet).sum()

    def text(self, length):
        return "".join(self.random.choice(self.letters, length, p=self.frequencies))

    def mutant(self, text, rate=0.3):
        sizes = self.random.choice([0, 1, 2], len(text), p=[0.1, 0.8, 0.1])
        changed = self.random.random(len(text)) < rate
        return "".join(
            self.text(n) if c else r for r, n, c in zip(text, sizes, changed, strict=True)
        )

    def flanked(self, text):
        before, after = self.random.integers(120, size=2)
        return self.text(before) + text + self.text(after)


def hmmer_hits(path, members, **options):
    amino = easel.Alphabet.amino()
    targets = [easel.TextSequence(name=r.id, sequence=str(r.seq)).digitize(amino) for r in members]
    with plan7.HMMFile(path) as file:
        return next(pyhmmer.hmmsearch([file.read()], targets, cpus=1, **options))


@pytest.mark.parametrize("bits", [0.59, 5])
def test_the_objective_never_falls(bits):
    simulator = Simulator()
    texts = [simulator.flanked(str(r.seq)[n % 3 * 20 :] + "BX") for n, r in enumerate(bare(FN3))]
    block = read_sequences(records(texts))
    family = Family(
        block.encode(AMINO), block.starts, simulator.random.exponential(size=len(block))
    )
    steps = islice(iterates(profhmm.build(FN3[:2])[0], family, bits, 1), 25)
    gains = np.diff([step.log_likelihood + step.log_prior for step in steps])
    assert gains[0] > 10 and gains.min() > -1e-3


def test_learns_the_seed_alignment(cli, tmp_path):
    SeqIO.write(bare(KINASES), tmp_path / "kinases.fa", "fasta")
    out, afa, table = (tmp_path / name for name in ("out.hmm", "out.afa", "history.tsv"))
    outcome = cli(
        "train", tmp_path / "kinases.fa", "-o", out, "--alignment", afa, "--history", table
    )
    assert (outcome.status, outcome.err) == (0, "")

    cells = Counter()
    for wanted, found in zip(KINASES, AlignIO.read(afa, "fasta"), strict=True):
        places = [np.flatnonzero([c.isalpha() for c in row]) for row in (wanted, found)]
        cells.update(zip(*places, strict=True))
    sizes = np.bincount([column for column, _ in cells], list(cells.values()))
    assert sum(n * (n - 1) for n in cells.values()) / (sizes * (sizes - 1)).sum() > 0.8

    hits = hmmer_hits(out, bare(KINASES))
    assert hits.query.name == "kinases" and 245 < hits.query.M < 290
    assert len(hits) == len(KINASES) and max(hit.evalue for hit in hits) < 1e-30

    history = np.genfromtxt(table, names=True)
    assert history["length"][-1] == hits.query.M
    assert_allclose(
        history["objective"], history["log_likelihood"] + history["log_prior"], atol=1e-3
    )
    gains = [b["objective"] - a["objective"] for a, b in pairwise(history) if b["iteration"]]
    assert len(gains) > 4 and min(gains) >= 0


def test_refining_raises_held_out_scores_and_keeps_e_values(cli, tmp_path):
    (small,) = profhmm.build(FN3[:3], name="small", output=tmp_path / "small.hmm")
    small.cutoffs, members = {"GA": (20.0, 20.0)}, bare(FN3)
    trained = profhmm.train(members[::2], init=small, output=tmp_path / "trained.hmm").profile
    assert (trained.name, trained.cutoffs, small.cutoffs) == ("small", {}, {"GA": (20.0, 20.0)})
    before, after = (
        sum(hit.score for hit in hmmer_hits(tmp_path / name, members[3::2]))
        for name in ("small.hmm", "trained.hmm")
    )
    assert after > 1.5 * before
    simulator = Simulator()
    decoys = records(simulator.text(100) for _ in range(2000))
    unfiltered = {"F1": 1, "F2": 1, "F3": 1, "bias_filter": False, "null2": False}
    assert 15 < len(hmmer_hits(tmp_path / "trained.hmm", decoys, E=40, **unfiltered).reported) < 80


@pytest.mark.parametrize(("alphabet", "length"), [(AMINO, 60), (DNA, 120)])
def test_learns_the_length_of_a_domain_between_flanks(alphabet, length):
    simulator = Simulator(alphabet)
    domain = simulator.text(length)
    texts = [simulator.flanked(simulator.mutant(domain, 0.25)) for _ in range(50)]
    profile = profhmm.train(records(texts + [simulator.text(150) for _ in range(5)])).profile
    assert profile.alphabet is alphabet and abs(profile.length - length) <= 3
    assert domain[3:-3] in profile.consensus.upper()
    assert bool(profile.max_length) == alphabet.is_nucleic


def test_surgery_mends_a_profile_unless_its_length_is_kept():
    simulator = Simulator()
    domain = simulator.text(70)
    members = records(simulator.mutant(domain, 0.2) for _ in range(40))
    wrong = domain[8:30] + domain[34:50] + "WWWWWWW" + domain[50:]
    initial = profhmm.train(records([wrong])).profile
    assert profhmm.train(members, init=initial).profile.consensus.upper() == domain
    assert profhmm.train(members, init=initial, keep_length=True).profile.length == len(wrong)
    masked = profhmm.train(members, init=replace(initial, mask="m".ljust(len(wrong), "."))).profile
    assert masked.mask[:2] == "m."
    assert_allclose(masked.match[1], background(AMINO), rtol=1e-5)


def test_a_given_domain_does_not_swallow_its_tandem_copies():
    simulator = Simulator()
    domain = simulator.text(50)
    initial = profhmm.train(records([domain])).profile
    members = records(simulator.mutant(domain * 4) for _ in range(30))
    assert 47 <= profhmm.train(members, init=initial).profile.length <= 53


def test_threads_change_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "_MOST_BATCH_CELLS", 50_000)
    monkeypatch.setattr(schedule, "_MOST_SEEDS", 20)
    monkeypatch.setattr(schedule, "_SAMPLE", 50)
    SeqIO.write(bare(FN3), tmp_path / "in.fa", "fasta")

    def run(*options):
        profile = cli("train", tmp_path / "in.fa", "--alignment", tmp_path / "afa", *options).out
        return profile, (tmp_path / "afa").read_text()

    assert run("--cpu", 1) == run("--cpu", 2) != run("--seed", 1)


@pytest.mark.parametrize(
    "texts",
    [["W"], ["MKWVEEF"] * 3, ["MK", "", "MKV", "W"], ["X" * 30] * 2, ["MKWV*EEF", "MKWVEEF"]],
)
def test_odd_families_keep_every_residue(texts):
    found = profhmm.train(records(texts), alphabet="amino")
    rows = map(found.alignment.row, range(len(texts)))
    assert [row.upper().replace("-", "").replace(".", "") for row in rows] == texts
    assert_allclose(found.profile.match.sum(axis=1), 1)
    assert np.isfinite(found.profile.calibration).all()


def test_another_family_is_pointed_out(caplog):
    simulator = Simulator()
    profhmm.train(
        records(simulator.text(90) for _ in range(20)),
        init=profhmm.build(FAMILIES / "Pkinase.sto")[0],
    )
    assert "of 20 sequences match profile Pkinase" in caplog.text


@pytest.mark.parametrize(
    ("fasta", "options", "status", "message"),
    [
        ("", [], 1, "there are no residues"),
        (">a\n>b\n", [], 1, "there are no residues"),
        (">a\nACGT\n>b\nACEGT", ["--dna"], 1, "record b: 'E' at residue 3"),
        pytest.param(">a\n" + "MKEF" * 2001, [], 1, "exceed 8,000 residues", id="long"),
        (">a\nMKEF", ["--keep-length"], 2, "give one with --init"),
        (">a\nMKEF", ["--max-iterations", 0], 2, "max_iterations is 0"),
        (">a\nMKEF", ["--tolerance", "nan"], 2, "tolerance is nan"),
        (">a\nMKEF", ["-n", "two words"], 2, "expected one word"),
        (">a\nMKEF", ["--alignment", "in.fa"], 2, "this output is also an input"),
        (">a\nMKEF", ["--init", "in.fa"], 1, "expected a profile"),
    ],
)
def test_bad_input(cli, tmp_path, monkeypatch, fasta, options, status, message):
    monkeypatch.chdir(tmp_path)
    Path("in.fa").write_text(fasta)
    outcome = cli("train", "in.fa", "-o", "out.hmm", *options)
    assert outcome.status == status and message in outcome.err and outcome.err.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["in.fa"]
