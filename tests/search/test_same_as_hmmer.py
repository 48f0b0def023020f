"""The whole search, beside PyHMMER."""

import io
import random
from dataclasses import replace

import pyhmmer
import pytest
from Bio import SearchIO
from Bio.Seq import Seq
from pyhmmer.easel import Alphabet, SequenceFile
from pyhmmer.plan7 import HMMFile
from xopen import xopen

import profhmm
from profhmm.search.calibration import calibrate
from tests.helpers import DATA, PFAM, as_records, noise, random_profile, save_fasta


def block(path, alphabet=None):
    with SequenceFile(path, digital=True, alphabet=alphabet or Alphabet.amino()) as file:
        return file.read_block()


def models(path):
    with xopen(path, "rb") as text, HMMFile(io.BytesIO(text.read())) as file:
        return list(file)


def assert_same(reports, results):
    """Returns the number of hits."""
    close = []
    for report, hits in zip(reports, results, strict=True):
        scan = hits.mode == "scan"
        ours = {hit.profile.name if scan else hit.target: hit for hit in report.hits}
        assert ours.keys() == {hit.name for hit in hits.reported}
        for theirs in hits.reported:
            hit = ours[theirs.name]
            expected = [(d.env_from, d.env_to, d.included) for d in theirs.domains.reported]
            close.append(
                hit.score == pytest.approx(theirs.score, abs=0.05)
                and hit.evalue == pytest.approx(theirs.evalue, rel=0.05, abs=1e-300)
                and hit.included == theirs.included
                and [(d.env_from, d.env_to, d.included) for d in hit.domains] == expected
                and all(
                    (a.c_evalue, a.i_evalue) == pytest.approx((b.c_evalue, b.i_evalue), rel=0.05)
                    for a, b in zip(hit.domains, theirs.domains.reported, strict=True)
                )
            )
            assert hit.score == pytest.approx(theirs.score, abs=1.5)
    assert sum(close) >= 0.97 * len(close)  # rounding can send a sampled path another way
    return len(close)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, None),
        ({"E": 1e-5, "domE": 1e-3, "incE": 1e-20, "incdomE": 1e-22}, None),
        ({"T": 30, "domT": 20, "incT": 50, "incdomT": 40}, None),
        ({"Z": 1e6, "domZ": 500}, None),
        ({"F1": 0.1, "F2": 0.02, "F3": 0.003}, None),
        ({"nobias": True, "nonull2": True}, {"bias_filter": False, "null2": False}),
        ({"max": True, "E": 0.5}, {"F1": 1, "F2": 1, "F3": 1, "bias_filter": False, "E": 0.5}),
    ],
)
def test_hmmsearch(library, proteins, ours, theirs):
    results = pyhmmer.hmmsearch(models(library), block(proteins), cpus=1, **(theirs or ours))
    assert assert_same(profhmm.search(library, proteins, **ours).reports(), results) > 50


@pytest.mark.parametrize(
    ("ours", "theirs"), [("ga", "gathering"), ("tc", "trusted"), ("nc", "noise")]
)
def test_cutoffs(proteins, ours, theirs):
    results = pyhmmer.hmmsearch(models(PFAM), block(proteins), cpus=1, bit_cutoffs=theirs)
    assert (
        assert_same(profhmm.search(PFAM, proteins, **{f"cut_{ours}": True}).reports(), results) > 20
    )


def test_hmmscan(library, proteins):
    results = pyhmmer.hmmscan(block(proteins), models(library), cpus=1)
    assert assert_same(profhmm.search(library, proteins, scan=True).reports(), results) > 50


def test_phmmer_and_jackhmmer(proteins, tmp_path):
    sequences = [s.textize().sequence for s in block(proteins)]
    transporter = block(DATA / "families/ABC_ATPase.fa")[0].textize().sequence
    queries = save_fasta(
        tmp_path / "q.fa", as_records(sequences[0][:200], sequences[-1][30:120], transporter)
    )
    results = pyhmmer.phmmer(block(queries), block(proteins), cpus=1, E=0.01)
    assert assert_same(profhmm.search(queries, proteins, E=0.01).reports(), results) > 5
    rounds = pyhmmer.jackhmmer(block(queries), block(proteins), cpus=1, max_iterations=3)
    ours = profhmm.search(queries, proteins, rounds=3, save_profiles=tmp_path / "last.hmm")
    for report, last in zip(ours.reports(), rounds, strict=True):
        expected = {hit.name: hit.score for hit in last.hits.included}
        assert {h.target: h.score for h in report.hits if h.included} == pytest.approx(
            expected, 0.03
        )
    again = profhmm.search(tmp_path / "last.hmm", proteins)
    assert [hit.score for hit in again] == pytest.approx([hit.score for hit in ours], abs=0.01)


def test_nhmmer(genome, tmp_path):
    generator, repeat = random.Random(1), genome[1000:1300]

    def mutated(rate):
        return "".join(generator.choice("ACGT") if generator.random() < rate else b for b in repeat)

    aligned = save_fasta(tmp_path / "repeat.afa", as_records(*(mutated(0.3) for _ in range(20))))
    profhmm.build(aligned, output=tmp_path / "repeat.hmm")
    copies = [mutated(0.4)[n * 9 :] for n in range(12)]
    copies[::2] = [str(Seq(copy).reverse_complement()) for copy in copies[::2]]
    spread = "".join(genome[n * 30_000 : (n + 1) * 30_000] + c for n, c in enumerate(copies))
    targets = save_fasta(tmp_path / "dna.fa", as_records(spread, "".join(copies[:4]), "ACGT", ""))
    profhmm.search(tmp_path / "repeat.hmm", targets, E=1e-5, tblout=tmp_path / "ours")
    profiles, table = models(tmp_path / "repeat.hmm"), io.BytesIO()
    (hits,) = pyhmmer.nhmmer(profiles, block(targets, Alphabet.dna()), cpus=1, E=1e-5)
    hits.write(table)
    ours, theirs = (
        sorted((w[0], int(w[6]), w) for w in map(str.split, text.splitlines()) if w[0][0] != "#")
        for text in ((tmp_path / "ours").read_text(), table.getvalue().decode())
    )
    assert len(ours) == len(theirs) == 17
    for (*_, a), (*_, b) in zip(ours, theirs, strict=True):
        assert (a[:4], a[11]) == (b[:4], b[11])
        assert list(map(int, a[4:8])) == pytest.approx(list(map(int, b[4:8])), abs=5)
        assert float(a[13]) == pytest.approx(float(b[13]), abs=1)
        assert 0.4 < float(a[12]) / float(b[12]) < 2.5


def test_alignment_lines(library, proteins):
    results = pyhmmer.hmmsearch(models(library), block(proteins), cpus=1, E=1e-10)
    theirs = [d.alignment for hits in results for h in hits.reported for d in h.domains.reported]
    expected = {
        (a.hmm_sequence, a.identity_sequence, a.target_sequence, a.posterior_probabilities)
        for a in theirs
    }
    hits = profhmm.search(library, proteins, E=1e-10, alignments=True)
    ours = {domain.alignment[:4] for hit in hits for domain in hit.domains}
    assert len(ours & expected) >= 0.95 * len(expected) > 50


@pytest.mark.parametrize("kind", ["targets", "domains"])
def test_tables(library, proteins, tmp_path, kind):
    profhmm.search(library, proteins, tblout=tmp_path / "targets", domtblout=tmp_path / "domains")
    table = io.BytesIO()
    for hits in pyhmmer.hmmsearch(models(library), block(proteins), cpus=1):
        hits.write(table, format=kind, header=False)
    theirs = {tuple(line.split()) for line in table.getvalue().decode().splitlines()}
    ours = {tuple(line.split()) for line in (tmp_path / kind).read_text().splitlines()}
    assert len(ours & theirs) >= 0.9 * len(theirs) > 50
    format = "hmmer3-tab" if kind == "targets" else "hmmsearch3-domtab"
    assert "fn3" in [query.id for query in SearchIO.parse(tmp_path / kind, format)]


def test_calibration_is_hmmbuilds():
    for profile in profhmm.read_profiles(PFAM):
        ours = calibrate(replace(profile, calibration=None)).calibration
        assert ours == pytest.approx(profile.calibration, abs=0.05)


@pytest.mark.parametrize(("glocal", "least"), [(False, 25), (True, 3)])
def test_evalues_hold_on_random_sequences(glocal, least):
    short = random_profile(25, 1, weights=(50, 1, 1, 2, 2, 2, 2))
    decoys = as_records(*(noise(200, seed) for seed in range(4000)))
    assert least <= len(profhmm.search(short, decoys, max=True, E=50, glocal=glocal)) <= 75
