"""GenBank, GFF and gene models, as people save them and under fuzzing."""

import io
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import profhmm
from profhmm.api.inputs.genomes import genome_parts
from profhmm.formats.files import InputFile
from profhmm.formats.genes.genbank import transcripts
from profhmm.formats.genes.gff import read_transcripts
from profhmm.formats.genes.model import builtin_models, read_gene_model, write_gene_model

GENBANK = """\
LOCUS       first   24 bp    DNA     circular BCT 01-JAN-2000
DEFINITION  A ring with
            two genes.
VERSION     AB123.2
FEATURES             Location/Qualifiers
     CDS             complement(join(<1..3,
                     10..>15))
                     /note="a
                     CDS  1..2"
                     /locus_tag="b1"
     CDS             join(complement(20..22),complement(16..18))
     CDS             join(1..3,X1.1:5..9)
ORIGIN
        1 atgaaacccg ggtttaaacc
       21 ctaa
//
LOCUS       second 3 bp DNA
ORIGIN
        1 acn
//
"""
GFF = """\
##gff-version 3
a%3Bb\tx\tgene\t1\t90\t.\t+\t.\tID=g
a%3Bb\tx\tCDS\t60\t90\t.\t+\t0\tID=c;Parent=t1,t2
a%3Bb\tx\tCDS\t1\t30\t.\t+\t0\tID=c;Parent=t1
c\tx\tCDS\t4\t9\t.\t-\t0\tgene_id "g"; transcript_id "t3";
c\tx\tstop_codon\t1\t3\t.\t-\t0\tgene_id "g"; transcript_id "t3";
##FASTA
>a
"""
RESAVED = [
    lambda text: text,
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r").rstrip(),
    lambda text: "\n" + text.replace("\n", "\n\n"),
    lambda text: text.replace("\n", "  \n"),
]
fuzz = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def plain(found):
    return [(x.name, x.contig, x.strand, [exon[:2] for exon in x.exons]) for x in found]


@pytest.mark.parametrize("resave", [*RESAVED, lambda text: "GenBank release 1\n\n" + text])
def test_genbank(tmp_path, resave):
    (tmp_path / "x").write_bytes(resave(GENBANK).encode())
    (part,) = genome_parts(tmp_path / "x")
    block = part.contigs.block
    assert [block.header(0), block.header(1)] == ["AB123.2 A ring with two genes", "second"]
    assert block.letters.tobytes() == b"atgaaacccgggtttaaaccctaaacn"
    assert list(part.contigs.circular) == [True, False]
    first, second, third = plain(transcripts(part.records[0]))
    assert first == ("b1", "AB123.2", -1, [(1, 3), (10, 15)])
    assert (second[2:], third[2]) == ((-1, [(16, 18), (20, 22)]), 0)


@pytest.mark.parametrize("resave", [*RESAVED, lambda text: text.replace("\t", " ")])
def test_gff_and_gtf(tmp_path, resave):
    (tmp_path / "x").write_bytes(resave(GFF).encode())
    with InputFile(tmp_path / "x") as file:
        assert plain(read_transcripts(file)) == [
            ("t1", "a;b", 1, [(1, 30), (60, 90)]),
            ("t2", "a;b", 1, [(60, 90)]),
            ("t3", "c", -1, [(1, 9)]),
        ]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        inserted = draw(st.text("09.,(<>/\t\n -+=%é", max_size=4) | st.sampled_from(text.split()))
        text = text[:at] + inserted + text[at + draw(st.integers(0, 12)) :]
    return text


@fuzz
@given(damaged(GENBANK), st.none() | damaged(GFF.replace("a%3Bb", "AB123.2")))
def test_damaged_annotation_gives_a_model_or_our_error(tmp_path, genbank, gff):
    (tmp_path / "x").write_text(genbank)
    (tmp_path / "y").write_text(gff or "")
    with suppress(profhmm.InputError):
        assert profhmm.train_genes(tmp_path / "x", gff=(gff and tmp_path / "y") or None).tables


@pytest.fixture(scope="module")
def model_fields():
    out = io.StringIO()
    write_gene_model(out, builtin_models().at(0.5, 11))
    return json.loads(out.getvalue())


@fuzz
@given(st.data())
def test_a_damaged_model_gives_a_model_or_our_error(tmp_path, model_fields, data):
    fields = dict(model_fields)
    values = st.recursive(st.none() | st.integers() | st.floats() | st.just("eukaryote"), st.lists)
    fields[data.draw(st.sampled_from(list(fields)))] = data.draw(values)
    (tmp_path / "m").write_text(json.dumps(fields))
    with suppress(profhmm.InputError), InputFile(tmp_path / "m") as file:
        assert read_gene_model(file).code
