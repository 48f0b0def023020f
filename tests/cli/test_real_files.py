"""Files as people save them and accidents of a cluster, on every command that they apply to."""

import bz2
import gzip
import lzma
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from xopen import xopen

import profhmm
from profhmm.core.threads import thread_count
from tests.helpers import DATA, PFAM, ROOT

# In each, @ stands for the file under test, which is a spelling of the one named beside it.
READERS = {
    "search one.hmm @": "family.fa",
    "search @ family.fa": "family.fa",
    "search @ targets.fa": "library.hmm",
    "search library.hmm @": "genome.fa",
    "build @": "family.afa",
    "align one.hmm @": "family.fa",
    "train @": "family.fa",
    "genes @": "genome.fa",
    "list @": "library.hmm",
    "extract @ PAS": "library.hmm",
    "sample @": "library.hmm",
    "logo @ PAS": "library.hmm",
}
FASTA_READERS = [command for command, name in READERS.items() if name.endswith("fa")]


def each_sequence_line(change):
    return lambda text: re.sub(rb"(?m)^[^>\n].*", lambda line: change(line[0]), text)


def zstd(text):
    with xopen("packed.zst", "wb", threads=0) as file:
        file.write(text)
    return Path("packed.zst").read_bytes()


ANY_FILE = {
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    "old mac": lambda text: text.replace(b"\n", b"\r"),
    "blank lines": lambda text: b"\n" + text.replace(b"\n>", b"\n\n>").rstrip(),
    "gzip members": lambda text: gzip.compress(text[:99], 1) + gzip.compress(text[99:], 1),
    "bzip2": bz2.compress,
    "xz": lambda text: lzma.compress(text, preset=0),
    "zstd": zstd,
}
FASTA = {
    "lower case": each_sequence_line(bytes.lower),
    "numbered": each_sequence_line(lambda line: b"  61 %b %b 120" % (line[:10], line[10:])),
    "final stop": lambda text: text.rstrip().replace(b"\n>", b"*\n>") + b"*\n",
    "one line": lambda text: re.sub(
        rb"(?m)^[^>][^>]*", lambda m: b"".join(m[0].split()) + b"\n", text
    ),
}


def first_records(path, count):
    return b">".join(path.read_bytes().split(b">")[: count + 1])


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    genome = gzip.decompress((DATA / "samples/ecoli_part.fna.gz").read_bytes())
    (folder / "genome.fa").write_bytes(genome[:60_000] + b"\n")
    (folder / "family.fa").write_bytes(first_records(DATA / "families/ABC_ATPase.fa", 4))
    (folder / "family.afa").write_bytes(first_records(DATA / "families/Aldedh.afa", 4))
    profhmm.extract(PFAM, "PAS", "BPD_transp_1", output=folder / "library.hmm")
    profhmm.sample(folder / "library.hmm", 3, output=folder / "targets.fa")
    profhmm.train(folder / "family.fa", output=folder / "one.hmm")
    return folder


@pytest.fixture
def run(cli, clean, tmp_path, monkeypatch):
    """Run a command in a folder of its own, with `text` in the file that @ stands for."""
    for file in clean.iterdir():
        (tmp_path / file.name).symlink_to(file)
    monkeypatch.chdir(tmp_path)

    def run(command, text=None):
        Path("given.txt").write_bytes(Path(READERS[command]).read_bytes() if text is None else text)
        return cli(*command.replace("@", "given.txt").split())

    return run


@pytest.mark.parametrize("command", READERS)
def test_spellings_give_the_clean_files_result(run, command):
    expected, text = run(command), Path(READERS[command]).read_bytes()
    assert expected.status == 0 and expected.out.count("\n") > 1
    for name, spell in (ANY_FILE | (FASTA if command in FASTA_READERS else {})).items():
        assert run(command, spell(text)) == expected, name


@pytest.mark.parametrize("command", ["search one.hmm @", "align one.hmm @", "train @", "genes @"])
def test_gaps_in_sequences_are_ignored(run, command):
    gapped = each_sequence_line(lambda line: line[:5] + b"-." + line[5:])
    assert run(command, gapped(Path(READERS[command]).read_bytes())) == run(command)


@pytest.mark.parametrize("command", READERS)
def test_wrong_files_get_one_line_and_leave_the_output(run, command):
    text = Path(READERS[command]).read_bytes()
    cases = [
        (b"<!DOCTYPE html>\n<title>404 Not Found</title>\n", "DOCTYPE|web page"),
        (b"PK\3\4\x14\0\6\0word/document.xml", "Word"),
        (gzip.compress(text, 1)[:-30], "truncated"),
    ]
    if command in FASTA_READERS:
        cases.append((text + b">odd\nAC?GT\n", rf"line {text.count(10) + 2}, record odd: '\?'"))
    Path("earlier.svg").write_text("earlier")
    for given, cause in cases:
        outcome = run(f"{command} -o earlier.svg", given)
        assert outcome.status == 1
        assert re.fullmatch(f"profhmm: error: given.txt.*({cause}).*\n", outcome.err)
    assert Path("earlier.svg").read_text() == "earlier" and not list(Path().glob(".*"))


@pytest.mark.parametrize("command", READERS)
def test_outputs_that_cannot_be_used(run, command):
    text = Path(READERS[command]).read_bytes()
    Path("link.svg").symlink_to("given.txt")
    cases = [("link.svg", 2, "also an input"), ("missing/out.svg", 1, "cannot write")]
    if Path("/dev/full").exists():
        Path("full.svg").symlink_to("/dev/full")
        cases.append(("full.svg", 1, "No space left"))
    for output, status, cause in cases:
        outcome = run(f"{command} -o {output}", text)
        assert outcome.status == status
        assert re.search(f"error: {output}: .*{cause}.*\n$", outcome.err)
    assert Path("given.txt").read_bytes() == text


@pytest.mark.parametrize("command", READERS)
def test_a_pipe_gives_the_files_result(run, cli, command):
    named = " -n given" if command.startswith(("build", "train")) else ""
    with subprocess.Popen(["cat", READERS[command]], stdout=subprocess.PIPE) as writer:
        piped = cli(*(command.replace("@", f"/dev/fd/{writer.stdout.fileno()}") + named).split())
    assert (piped.status, piped.out) == (0, run(command).out)


@pytest.mark.parametrize("command", ["search one.hmm @", "align one.hmm @", "genes @ -f gbk"])
def test_a_latin_1_description_is_kept(run, command):
    text = Path(READERS[command.removesuffix(" -f gbk")]).read_bytes()
    assert "caf\ufffd" in run(command, text.replace(b"\n", b" caf\xe9\n", 1)).out


@pytest.mark.parametrize(
    "text",
    [b">telomere\n" + b"TTAGGG" * 50, b">read\nGATTACAGATTACA\n" * 20],
    ids=["no C", "reads"],
)
def test_odd_dna_is_still_dna(run, text):
    assert "given.txt is DNA" in run("search one.hmm @", text).err


@pytest.mark.parametrize(
    ("command", "residues", "limit"),
    [("build @", 100_001, "100,000"), ("search one.hmm @", 10_000_001, "10,000,000")],
)
def test_input_past_a_limit_is_refused(run, command, residues, limit):
    outcome = run(command, b">long\n" + b"L" * residues)
    assert outcome.status == 1 and f"{residues:,}" in outcome.err and limit in outcome.err


@pytest.mark.parametrize("command", ["build @", "align one.hmm @", "train @", "genes @", "list @"])
def test_sigterm_leaves_the_earlier_output(run, command):
    """The input never ends, so the command is sure to be running when the signal comes."""
    Path("earlier").write_text("earlier")
    os.mkfifo("endless")
    arguments = f"{command} -o earlier".replace("@", "endless").split()
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    process = subprocess.Popen([sys.executable, "-m", "profhmm", *arguments], env=environment)
    with Path("endless").open("wb"):
        time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 143
    assert Path("earlier").read_text() == "earlier" and not list(Path().glob(".*"))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="the system has no CPU affinity")
def test_default_threads_follow_affinity():
    allowed = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, [min(allowed)])
        assert thread_count(None) == 1
    finally:
        os.sched_setaffinity(0, allowed)
    assert thread_count(None) == len(allowed)
