import gzip
import lzma
import os
import signal
import subprocess
import sys
import time

import pytest

import profhmm
from profhmm.core.alphabets import DNA
from tests.helpers import DATA, PFAM, ROOT, as_records, noise, random_profile, save_fasta

PROTEINS = DATA / "samples/uniprot.faa.gz"
COMMAND = [sys.executable, "-m", "profhmm"]


def test_the_table_has_its_fixed_columns_for_any_cpu(cli):
    one, two = (cli("search", PFAM, PROTEINS, "--cut_ga", "--cpu", n) for n in (1, 2))
    assert one == two and one.status == 0 and one.err == ""
    header, *rows = (line.split("\t") for line in one.out.splitlines())
    assert " ".join(header[:16]) == (
        "target profile accession score evalue bias domain domain_score c_evalue i_evalue "
        "hmm_from hmm_to ali_from ali_to env_from env_to"
    )
    assert rows and {len(row) for row in rows} == {len(header)}


@pytest.mark.parametrize("rounds", [1, 2])
def test_an_empty_file_gives_an_empty_table_and_a_warning(cli, tmp_path, rounds):
    (tmp_path / "empty.faa").touch()
    status, out, err = vars(cli("search", PFAM, tmp_path / "empty.faa", "-N", rounds)).values()
    assert (status, out.count("\n")) == (0, 1) and "warning" in err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ((PROTEINS, PFAM), 1, "are the arguments swapped?"),
        ((PFAM, "missing.faa"), 1, "missing.faa: No such file"),
        ((PFAM, PROTEINS, "--qformat", "xx"), 2, "format 'xx'; choose from hmm"),
        ((PFAM, "."), 1, ".: Is a directory"),
        ((PFAM, "cut.faa.gz"), 1, "cut.faa.gz: the compressed data is truncated"),
        (("cut.hmm", PROTEINS), 1, "the profile is truncated"),
        (("page.hmm", PROTEINS), 1, "page.hmm: this is a web page"),
        (("pressed.h3m", PROTEINS), 1, "pressed.h3m: not plain text"),
        (
            (DATA / "samples/lambda.fna.gz", PROTEINS),
            1,
            "queries are DNA but the targets are protein",
        ),
        (("dna.hmm", PROTEINS), 1, "the sequences are protein but"),
        (("ragged.fa", PROTEINS), 1, "give --qformat fasta"),
        ((PFAM, DATA / "families/fn3.sto"), 1, "this is an alignment"),
        ((PFAM, PROTEINS, "--tblout", "folder/"), 1, "folder/: cannot write"),
        (("mixed.hmm", PROTEINS, "--cut_ga"), 1, "mixed.hmm: no GA cutoff in globins4;"),
        ((PFAM, PROTEINS, "--cut_ga", "-E", 1), 2, "goes with no other threshold"),
        ((PFAM, PROTEINS, "-E", 0), 2, "E is 0.0; expected a number above 0"),
        ((PFAM, PROTEINS, "--tblout", "nowhere/t"), 1, "nowhere/t: cannot write"),
        (("cut.hmm", PROTEINS, "--tblout", "cut.hmm"), 2, "also an input"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(
    cli, tmp_path, monkeypatch, arguments, status, message
):
    monkeypatch.chdir(tmp_path)
    library = lzma.decompress(PFAM.read_bytes())
    (tmp_path / "cut.faa.gz").write_bytes(PROTEINS.read_bytes()[:20_000])
    (tmp_path / "cut.hmm").write_bytes(library[:-5000])
    (tmp_path / "page.hmm").write_text("<!DOCTYPE html>\n<h1>404 Not Found</h1>\n")
    (tmp_path / "pressed.h3m").write_bytes(b"\xe8\xed\xed\xba\0\0\1\0")
    globins = profhmm.build(DATA / "families/globins4.sto")
    profhmm.write_profiles([*profhmm.read_profiles(PFAM), *globins], "mixed.hmm")
    profhmm.write_profiles(random_profile(9, 1, DNA), "dna.hmm")
    (tmp_path / "ragged.fa").write_text(">a\nMKV-LE\n>b\nMKVLLLLE\n")
    before = set(tmp_path.iterdir())
    outcome = cli("search", *arguments, "-o", "hits.tsv")
    assert outcome.status == status and message in outcome.err and outcome.err.count("\n") == 1
    assert set(tmp_path.iterdir()) == before


def test_pipes_in_and_out(cli):
    expected = cli("search", PFAM, PROTEINS).out
    script = '"$@" search <(cat "$LIBRARY") - -o /dev/stdout'
    run = subprocess.run(
        ["bash", "-c", script, "bash", *COMMAND],
        input=gzip.decompress(PROTEINS.read_bytes()),
        env=os.environ | {"LIBRARY": str(PFAM)},
        cwd=ROOT,
        capture_output=True,
    )
    assert run.stdout.decode() == expected


def test_standard_input_may_not_be_the_output(tmp_path):
    file = save_fasta(tmp_path / "in.fa", as_records("MKVLE"))
    with file.open() as stdin:
        command = [*COMMAND, "search", PFAM, "-", "-o", file]
        run = subprocess.run(command, stdin=stdin, cwd=ROOT, capture_output=True)
    assert b"also an input" in run.stderr and file.read_text() == ">s0\nMKVLE\n"


def test_an_alignments_format_follows_its_name(cli, tmp_path):
    profile, sequences = tmp_path / "one.hmm", tmp_path / "some.fa"
    cli("extract", PFAM, "Response_reg", "-o", profile)
    cli("sample", profile, "-N", 3, "-o", sequences)
    for name, start in (("a.afa", ">"), ("a.out", "# STOCKHOLM")):
        cli("align", profile, sequences, "-o", tmp_path / name)
        assert (tmp_path / name).read_text().startswith(start)
    assert "holds one query's hits" in cli("search", PFAM, PROTEINS, "-A", tmp_path / "a.a3m").err


def test_a_closed_pipe_ends_quietly():
    command = [*COMMAND, "sample", PFAM, "-N", "100000"]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b">")
        process.stdout.close()
        assert [line for line in process.stderr if b"compiling" not in line] == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_earlier_output(tmp_path, number):
    targets = save_fasta(tmp_path / "in.fa", as_records(*[noise(400, 1)] * 20_000))
    (tmp_path / "out").write_text("earlier")
    command = [*COMMAND, "search", PFAM, targets, "--max", "--cpu", "1", "-o", tmp_path / "out"]
    with subprocess.Popen(
        command,
        cwd=ROOT,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while len(list(tmp_path.iterdir())) < 3 and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 128 + number
    assert {path.name for path in tmp_path.iterdir()} == {"in.fa", "out"}
    assert (tmp_path / "out").read_text() == "earlier"


def test_list_extract_and_sample(cli, tmp_path):
    rows = [line.split("\t") for line in cli("list", PFAM).out.splitlines()[1:]]
    assert [row[0] for row in rows] == [profile.name for profile in profhmm.read_profiles(PFAM)]
    (tmp_path / "names").write_text(f"# wanted\r\n{rows[0][1].split('.')[0]}\r\n")
    cli("extract", PFAM, rows[3][0], "-f", tmp_path / "names", "-o", tmp_path / "two.hmm")
    assert [p.name for p in profhmm.read_profiles(tmp_path / "two.hmm")] == [rows[3][0], rows[0][0]]
    assert "accession nonesuch" in cli("extract", PFAM, rows[0][0], "nonesuch").err

    cli("sample", tmp_path / "two.hmm", "-N", 50, "-o", tmp_path / "sampled.fa")
    hits = list(profhmm.search(tmp_path / "two.hmm", tmp_path / "sampled.fa", E=1e-3))
    assert len(hits) > 90 and all(hit.target.startswith(hit.profile.name) for hit in hits)
    assert (
        cli("sample", PFAM).out == cli("sample", PFAM).out != cli("sample", PFAM, "--seed", 1).out
    )
