import gzip
import io
from pathlib import Path

import numpy as np
import pyhmmer
import pytest
from Bio import AlignIO, SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from pyhmmer import easel, plan7

import profhmm
from profhmm.profile import align as kernels

FAMILIES = Path(__file__).parents[2] / "data/families"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The fn3 profile, and members of it with flanks and some cut short."""
    folder, random = tmp_path_factory.mktemp("align"), np.random.default_rng(0)
    profhmm.build(FAMILIES / "fn3.sto", output=folder / "fn3.hmm")
    records = []
    for n, row in enumerate(AlignIO.read(FAMILIES / "fn3.sto", "stockholm")):
        before, after = ("".join(random.choice(list("ACDEGKLSTX"), n % k)) for k in (7, 30))
        domain = str(row.seq).replace("-", "")[: 40 if n % 9 == 0 else None]
        records.append(SeqRecord(Seq(before + domain + after), f"s{n}", description="a member"))
    SeqIO.write(records, folder / "members.fa", "fasta")
    return folder / "fn3.hmm", folder / "members.fa"


def parsed(path):
    return SeqIO.parse(io.StringIO(path.read_text()), "fasta")


def columns(rows):
    """The node of each residue, or 0."""
    return np.array(
        [
            node if letter.isupper() else 0
            for row in rows
            for letter, node in zip(
                row, np.cumsum([c.isupper() or c == "-" for c in row]), strict=True
            )
            if letter.isalpha()
        ]
    )


@pytest.mark.parametrize("trim", [False, True])
def test_agrees_with_hmmalign(cli, files, trim):
    with plan7.HMMFile(files[0]) as hmms, easel.SequenceFile(files[1], digital=True) as members:
        peer = pyhmmer.hmmalign(hmms.read(), list(members), trim=trim, all_consensus_cols=True)
    text = io.BytesIO()
    peer.write(text, "pfam")

    def lines(stockholm):
        return [line.split() for line in stockholm.splitlines() if line.strip()]

    ours, theirs = (
        lines(cli("align", *files, *["--trim"] * trim).out),
        lines(text.getvalue().decode()),
    )
    assert [line[:-1] for line in ours] == [line[:-1] for line in theirs]
    assert np.mean([a == b for a, b in zip(ours, theirs, strict=True)]) > 0.98
    assert ours[-2] == theirs[-2] and ours[-2][1] == "RF"


@pytest.mark.parametrize("viterbi", [[], ["--viterbi"]])
@pytest.mark.parametrize("format", ["stockholm", "afa", "a2m", "a3m", "clustal"])
def test_every_residue_is_kept(cli, files, format, viterbi):
    out = cli("align", *files, "--outformat", format, *viterbi).out
    rows = SeqIO.parse(io.StringIO(out), format if format in ("stockholm", "clustal") else "fasta")
    bare = [(row.id, str(row.seq).upper().replace("-", "").replace(".", "")) for row in rows]
    assert bare == [(record.id, record.seq) for record in parsed(files[1])]


def test_viterbi_mostly_agrees(files):
    accurate, likeliest = (profhmm.align(*files, viterbi=viterbi) for viterbi in (False, True))
    a, b = (columns(map(found.row, range(len(found)))) for found in (accurate, likeliest))
    assert 0.9 < np.mean(a == b) < 1


def test_threads_spellings_and_records_change_nothing(cli, files, tmp_path, monkeypatch):
    expected = cli("align", *files, "--cpu", 1).out
    monkeypatch.setattr(kernels, "_MOST_BATCH_CELLS", 30_000)
    assert cli("align", *files, "--cpu", 2).out == expected
    text = files[1].read_text().lower().replace("\n", "\r\n\r\n").encode("utf-8-sig")
    (tmp_path / "saved").write_bytes(gzip.compress(text))
    assert cli("align", files[0], tmp_path / "saved").out == expected
    (profile,) = profhmm.build(FAMILIES / "fn3.sto")
    profhmm.align(profile, parsed(files[1]), output=tmp_path / "out")
    assert (tmp_path / "out").read_text() == expected


@pytest.mark.parametrize(
    ("profiles", "fasta", "options", "status", "message"),
    [
        (1, "", [], 1, "there are no residues"),
        (1, ">a\n" + "ACGT" * 20, [], 1, "the sequences are DNA but profile fn3 is protein"),
        (2, ">a\nMKEF", [], 1, "several profiles"),
        (0, ">a\nMKEF", [], 1, "expected a profile"),
        (1, ">a\nMKEF", ["--outformat", "pdf"], 2, "unknown alignment format"),
        (1, ">a\n" + "MKEF" * 300, [], 1, "record a: 1,200 residues x 85 nodes exceed the limit"),
    ],
)
def test_bad_input(cli, files, tmp_path, monkeypatch, profiles, fasta, options, status, message):
    monkeypatch.setattr(kernels, "MAX_CELLS_PER_SEQUENCE", 100_000)
    (tmp_path / "p").write_text(files[0].read_text() * profiles)
    (tmp_path / "s").write_text(fasta)
    outcome = cli("align", tmp_path / "p", tmp_path / "s", "-o", tmp_path / "out", *options)
    assert outcome.status == status and message in outcome.err and outcome.err.count("\n") == 1
    assert not (tmp_path / "out").exists()
