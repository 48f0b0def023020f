from pathlib import Path

import numpy as np
import pyhmmer
import pytest
from Bio import Align, AlignIO
from pyhmmer import easel, plan7

import profhmm
from profhmm.api.inputs.alignments import alignments_of

FAMILIES = Path(__file__).parents[2] / "data/families"
FN3 = FAMILIES / "fn3.sto"
PROTEIN = "# STOCKHOLM 1.0\na MKVLEEQIFPWLEEQIFPW\nb MKVLEEQIFPWLEEQIFPW\n//\n"


def test_hmmer_scores_members_as_with_its_own_profile(cli, tmp_path):
    assert cli("build", FN3, "-o", tmp_path / "fn3.hmm").status == 0
    with plan7.HMMFile(tmp_path / "fn3.hmm") as file, easel.MSAFile(FN3, digital=True) as seed:
        ours, alignment = file.read(), seed.read()
    members = list(alignment.sequences)
    builder = plan7.Builder(alignment.alphabet)
    theirs = builder.build_msa(alignment, plan7.Background(alignment.alphabet))[0]
    for field in ("name", "accession", "description", "M", "nseq", "consensus_structure"):
        assert getattr(ours, field) == getattr(theirs, field)
    assert ours.cutoffs.gathering == theirs.cutoffs.gathering is not None
    our_hits, their_hits = pyhmmer.hmmsearch([ours, theirs], members, cpus=1)
    assert len(our_hits) == len(their_hits) > 90
    for our, their in zip(our_hits, their_hits, strict=True):
        assert our.score == pytest.approx(their.score, rel=0.002)
        assert our.evalue == pytest.approx(their.evalue, rel=0.2, abs=0)


def test_output_is_the_same_on_any_number_of_threads(cli):
    files = sorted(FAMILIES.glob("*.sto"))
    one, two = (cli("build", *files, "--cpu", cpu) for cpu in (1, 2))
    assert one.out == two.out and one.out.count("\n//\n") == len(files)


def test_batches_change_nothing(cli):
    files = sorted(FAMILIES.glob("*.sto"))
    assert cli("build", *files).out == "".join(cli("build", file).out for file in files)


def test_threads_share_the_rows_of_a_large_alignment(cli, monkeypatch):
    whole = cli("build", FN3, FAMILIES / "Aldedh.afa").out
    monkeypatch.setattr("profhmm.core.alignments.CELLS_PER_TASK", 3000)
    monkeypatch.setattr("profhmm.api.build._LARGE_CELLS", 3000)
    for cpu in (1, 3):
        assert cli("build", FN3, FAMILIES / "Aldedh.afa", "--cpu", cpu).out == whole


def test_an_illegal_letter_is_found_in_a_late_run_of_rows(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("profhmm.core.alignments.CELLS_PER_TASK", 1000)
    row = "ACGT-" * 40
    (tmp_path / "in.fa").write_text(f">ok\n{row}\n" * 50 + f">bad\n{row[:99]}E{row[100:]}\n")
    assert "record bad: 'E' in column 100" in cli("build", "--dna", tmp_path / "in.fa").err


def test_a_given_alignment_is_left_as_it_was():
    (alignment,) = alignments_of(FAMILIES / "globins4.sto")
    before = alignment.rows.copy()
    profhmm.build(alignment)
    assert np.array_equal(alignment.rows, before)


def test_biopython_alignments():
    (expected,) = profhmm.build(FAMILIES / "Aldedh.afa")
    assert expected.name == "Aldedh"
    for read in AlignIO.read, Align.read:
        (profile,) = profhmm.build(read(FAMILIES / "Aldedh.afa", "fasta"), name="given")
        assert profile.name == "given" and np.array_equal(profile.match, expected.match)


@pytest.mark.parametrize(
    ("text", "length", "alphabet"),
    [
        (">only\nMKVLEEQIFPW\n", 11, "amino"),
        (">a\nW\n>b\nW\n", 1, "amino"),
        (">a\nMK-VLE\n>empty\n------\n>b\nMK-V*E\n", 5, "amino"),
        (">a\n" + "TTAGGG" * 5 + "\n", 30, "DNA"),
        (">a\nACGU\n", 4, "RNA"),
        (">a\n" + "MKVLEEQIFP" * 2000 + "\n", 20_000, "amino"),
    ],
    ids=range(6),
)
def test_odd_alignments_give_profiles_that_hmmer_loads(cli, tmp_path, text, length, alphabet):
    (tmp_path / "odd one.fa").write_text(text)
    assert cli("build", tmp_path / "odd one.fa", "-o", tmp_path / "out.hmm").status == 0
    with plan7.HMMFile(tmp_path / "out.hmm") as file:
        profile = file.read()
    profile.validate(tolerance=1e-3)
    assert (profile.name, profile.M, profile.alphabet.type) == ("odd_one", length, alphabet)


def test_a_file_has_one_alphabet_and_unnamed_alignments_are_numbered(tmp_path):
    (tmp_path / "set.sto").write_text("# STOCKHOLM 1.0\na GAG\n//\n" + PROTEIN)
    profiles = profhmm.build(tmp_path / "set.sto")
    assert [(p.name, p.alphabet.name) for p in profiles] == [("set", "amino"), ("set_2", "amino")]


@pytest.mark.parametrize(
    ("text", "flags", "status", "message"),
    [
        (PROTEIN + PROTEIN.replace("b MK", "b K"), [], 1, "record b: 18 columns where a has 19"),
        (PROTEIN, ["--dna"], 1, "record a: 'L' in column 4 is not a DNA letter"),
        (PROTEIN, ["--hand"], 1, "no RF annotation"),
        (PROTEIN + f"# STOCKHOLM 1.0\na {'ACGT' * 9}\n//\n", [], 1, "nucleotides in a file of"),
        (PROTEIN * 2, ["-n", "x"], 2, "a name fits one alignment"),
        (PROTEIN, ["--symfrac", "2"], 2, "symfrac is 2.0"),
        (PROTEIN, ["--informat", "nexus"], 2, "unknown alignment format"),
        (">a\n---\n", [], 1, "0 match columns"),
        (">a\n" + "E" * 100_001, [], 1, "100,001 match columns"),
    ],
    ids=range(9),
)
def test_bad_input_gets_one_line_and_no_output(cli, tmp_path, text, flags, status, message):
    (tmp_path / "in.sto").write_text(text)
    outcome = cli("build", tmp_path / "in.sto", "-o", tmp_path / "out.hmm", *flags)
    assert outcome.status == status and message in outcome.err and outcome.err.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["in.sto"]
