import gzip
import json
import shutil
import subprocess

import pytest
from Bio import SeqIO

from tests.helpers import DATA

ECOLI = DATA / "samples" / "ecoli_part.fna.gz"
LAMBDA = "".join(
    gzip.decompress((DATA / "samples" / "lambda.fna.gz").read_bytes()).decode().split("\n")[1:]
)


@pytest.fixture
def genome(tmp_path):
    """A circle with a gene across its origin, and a cut piece with an awkward name."""
    path = tmp_path / "genome.fna"
    circle = LAMBDA[1000:] + LAMBDA[:1000]
    path.write_text(
        f'>ring [topology=circular]\n{circle}\n>a;b=c,d%e"\n{LAMBDA[1000:9000]}\n>none\n'
    )
    return path


def cds_rows(text):
    return [row for line in text.splitlines() if (row := line.split("\t"))[2:3] == ["CDS"]]


def records(path, kind):
    with path.open() as file:
        return list(SeqIO.parse(file, kind))


def test_all_outputs_describe_the_same_genes(cli, genome, tmp_path):
    faa, fna, gbk = (tmp_path / name for name in ("p.faa", "n.fna", "g.gbk"))
    rows = cds_rows(cli("genes", genome, "-a", faa, "-d", fna).out)
    assert cli("genes", genome, "-f", "gbk", "-o", gbk).status == 0
    features = [(r, f) for r in records(gbk, "genbank") for f in r.features if f.type == "CDS"]
    proteins, genes = records(faa, "fasta"), records(fna, "fasta")
    assert len({protein.id for protein in proteins}) == len(rows) > 60
    assert any(len(feature.location.parts) == 2 for _, feature in features)
    assert any("partial=10" in row[8] for row in rows)
    for row, protein, gene, (record, feature) in zip(rows, proteins, genes, features, strict=True):
        name, start, end, strand, attributes = protein.description.split(" # ")
        assert [start, end, "+" if strand == "1" else "-", attributes] == [
            *row[3:5],
            row[6],
            row[8],
        ]
        assert gene.description == protein.description
        assert feature.qualifiers["locus_tag"] == [name]
        assert feature.extract(record.seq) == gene.seq
        assert gene.seq.translate(11)[1:] == protein.seq[1:]
        assert feature.qualifiers["translation"] == [protein.seq.rstrip("*")]


@pytest.mark.skipif(not shutil.which("gt"), reason="needs GenomeTools")
def test_genometools_accepts_the_gff(cli, genome, tmp_path):
    cli("genes", genome, "-o", tmp_path / "g.gff")
    subprocess.run(["gt", "gff3validator", tmp_path / "g.gff"], check=True, capture_output=True)


def test_genbank_input_keeps_names_and_topology(cli, genome, tmp_path):
    cli("genes", genome, "-f", "gbk", "-o", tmp_path / "g.gbk.gz")
    assert cli("genes", tmp_path / "g.gbk.gz").out == cli("genes", genome).out


def test_a_saved_model_gives_the_same_output(cli, tmp_path):
    model = tmp_path / "model.json"
    trained = cli("genes", ECOLI, "--save-model", model, "--cpu", 1)
    assert "genetic code 11 (detected)" in trained.err
    assert cli("genes", ECOLI, "--model", model, "--cpu", 2).out == trained.out
    assert "the model is for code 11" in cli("genes", ECOLI, "--model", model, "-g", 4).err
    fields = json.loads(model.read_text())
    for change, message in [
        ({"version": 2}, "its version is 2"),
        ({"gaps": [1]}, "'gaps' is not a table"),
        ({"genetic_code": 7}, "genetic code is 7"),
    ]:
        model.write_text(json.dumps(fields | change))
        outcome = cli("genes", ECOLI, "--model", model)
        assert outcome.status == 1 and message in outcome.err


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        (">p\nMKVLLEEFPQRSTIIW\n", [], 1, "these are proteins"),
        (">a\nACGT\n>a x\nACGT\n", [], 1, "record a: an earlier contig has the same name"),
        (f">a\n{LAMBDA[:500]}E\n", [], 1, "'E' at residue 501"),
        ("<html>", [], 1, "expected a FASTA header"),
        ("LOCUS  a 8 bp\nORIGIN\n 1 acgt\n", [], 1, "ends without '//'"),
        ("LOCUS  a 8 bp\nORIGIN\n 1 acgt\n//\n", [], 1, "not what its LOCUS line states"),
        ("LOCUS  a 8 bp\nCONTIG  join(b:1..8)\n//\n", [], 1, "no ORIGIN section"),
        (">a\nACGT\n", ["-g", 7], 2, "genetic code is 7"),
        (">a\nACGT\n", ["-f", "bed"], 2, "expected one of gff, gtf, gbk"),
        (">a\nACGT\n", ["--meta", "--model", "m"], 2, "leave out --model"),
        (">a\nACGT\n", ["--model", ECOLI], 1, "not a gene model"),
        (">a\nACGT\n", ["--model", "human"], 1, "shipped model; give drosophila"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_gets_one_line_and_no_output(cli, tmp_path, text, options, status, message):
    (tmp_path / "in").write_text(text)
    outcome = cli("genes", tmp_path / "in", "-o", tmp_path / "out", *options)
    assert (outcome.status, outcome.err.count("\n")) == (status, 1) and message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_an_empty_file_gives_valid_empty_output(cli, tmp_path):
    (tmp_path / "in").touch()
    outcome = cli("genes", tmp_path / "in")
    assert (outcome.status, outcome.out) == (0, "##gff-version 3\n") and "warning" in outcome.err
