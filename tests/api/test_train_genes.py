import logging
import shutil
import subprocess

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

import profhmm
from profhmm.api.inputs.genomes import genome_parts
from profhmm.core.alphabets import DNA
from profhmm.formats.genes.genbank import transcripts
from profhmm.genes.eukaryotes import finder
from tests.helpers import DATA, as_records

LOCI, ECOLI = DATA / "genes" / "fly_loci.gb.gz", DATA / "samples" / "ecoli_part.fna.gz"


@pytest.fixture(scope="module")
def loci():
    """(sequence, its gene without the stop codon)"""
    return [
        (DNA.decode(part.contigs.sequence(n)), next(transcripts(record)))
        for part in genome_parts(LOCI)
        for n, record in enumerate(part.records)
    ]


@pytest.fixture(scope="module")
def fly():
    return profhmm.find_genes(LOCI, model="drosophila")


def spans(gene):
    return [exon[:2] for exon in gene.exons]


def with_stop(gene):
    exons = [list(exon[:2]) for exon in gene.exons]
    exons[-1][1] += 3 * (gene.strand > 0)
    exons[0][0] -= 3 * (gene.strand < 0)
    return [tuple(exon) for exon in exons]


def exon_f1(model, loci):
    found = profhmm.find_genes(as_records(*(text for text, _ in loci)), model=model).contigs
    called = {
        (n, span) for n, contig in enumerate(found) for g in contig.genes for span in spans(g)
    }
    true = {(n, span) for n, (_, gene) in enumerate(loci) for span in with_stop(gene)}
    return 2 * len(called & true) / (len(called) + len(true))


def gff_rows(gene, exons, name=None):
    strand, name = "+" if gene.strand > 0 else "-", name or gene.name
    return [f"{gene.contig}\tx\tCDS\t{a}\t{b}\t.\t{strand}\t.\tParent={name}\n" for a, b in exons]


def train(folder, loci, rows=None, **options):
    (folder / "x.fa").write_text("".join(f">{gene.contig}\n{text}\n" for text, gene in loci))
    rows = rows or [row for _, gene in loci for row in gff_rows(gene, spans(gene))]
    (folder / "x.gff").write_text("".join(rows))
    return profhmm.train_genes(folder / "x.fa", gff=folder / "x.gff", **options)


def same(a, b):
    return a.weights == b.weights and all((a.tables[x] == b.tables[x]).all() for x in a.tables)


def test_a_model_finds_held_out_genes_and_fitted_weights_help(loci, tmp_path):
    fitted, counted = (train(tmp_path, loci[:55], discriminative=x, cpu=1) for x in (True, False))
    assert exon_f1(fitted, loci[55:]) > max(0.65, exon_f1(counted, loci[55:]))
    assert same(fitted, train(tmp_path, loci[:55], cpu=3))


def test_every_kind_of_annotation_gives_the_same_model(loci, tmp_path, caplog):
    expected = profhmm.train_genes(LOCI, discriminative=False)
    inside = [row for _, gene in loci for row in gff_rows(gene, with_stop(gene))]
    gtf = [row.replace("Parent=", 'gene_id "g"; transcript_id "')[:-1] + '";\n' for row in inside]
    # A later start makes a shorter isoform; a lost base makes a broken gene.
    text, gene = [x for x in loci if len(x[1].exons) == 1 and x[1].strand > 0][1]
    start, end = with_stop(gene)[0]
    later = next(at for at in range(start + 3, end, 3) if text[at - 1 : at + 2] == "ATG")
    extra = gff_rows(gene, [(later, end)], "short") + gff_rows(gene, [(start, end - 4)], "broken")
    for rows in None, inside, gtf[::-1], inside + extra:
        with caplog.at_level(logging.INFO, "profhmm"):
            assert same(train(tmp_path, loci, rows, discriminative=False), expected)
    assert "skipped 1 with a length that is no multiple of 3: broken" in caplog.text
    assert "left out 1 shorter isoforms" in caplog.text


def test_biopython_records_and_our_own_output_are_training_input(fly, tmp_path):
    outputs = {kind: tmp_path / f"genes.{kind}" for kind in ("gff", "gtf", "gbk")}
    for kind, path in outputs.items():
        profhmm.find_genes(LOCI, model="drosophila", closed=True, output=path, output_format=kind)
    with outputs["gbk"].open() as file:
        parsed = list(SeqIO.parse(file, "genbank"))
    expected = profhmm.train_genes(parsed, discriminative=False)
    for sequences, gff in (outputs["gbk"], None), (LOCI, outputs["gff"]), (LOCI, outputs["gtf"]):
        assert same(profhmm.train_genes(sequences, gff=gff, discriminative=False), expected)


def drifted(text, gene, rng):
    """As in a relative that is richer in AT, where that is free: third bases and noncoding DNA."""
    letters, weaker = list(text), {"G": "A", "C": "T"}
    exons = with_stop(gene)
    coding = [at for start, end in exons for at in range(start - 1, end)][:: gene.strand]
    free = set(range(len(text))) - {at for a, b in exons for at in range(a - 12, b + 11)}
    for at in sorted(free):
        letters[at] = weaker.get(text[at], text[at]) if rng.random() < 0.2 else text[at]
    for first, second, third in zip(coding[::3], coding[1::3], coding[2::3], strict=True):
        is_inner = any(a + 3 < third < b - 4 for a, b in exons)
        is_tg_or_at = text[first] + text[second] in (
            ("TG", "AT") if gene.strand > 0 else ("AC", "TA")
        )
        if is_inner and not is_tg_or_at and rng.random() < 0.55:
            letters[third] = weaker.get(text[third], text[third])
    return "".join(letters), gene


def test_baum_welch_adapts_a_model_to_a_relative(loci):
    rng = np.random.default_rng(0)
    relative = [drifted(*locus, rng) for locus in loci]
    adapted = profhmm.train_genes(as_records(*(text for text, _ in relative)), init="drosophila")
    assert exon_f1(adapted, relative) > max(0.8, exon_f1("drosophila", relative) + 0.1)


def test_baum_welch_on_a_long_contig_keeps_a_good_model_good(loci):
    chromosome = 2 * "".join(text for text, _ in loci)
    assert exon_f1(profhmm.train_genes(as_records(chromosome), init="drosophila"), loci) > 0.8


def test_annotation_without_introns_gives_a_working_model(loci, tmp_path):
    single = [locus for locus in loci if len(locus[1].exons) == 1]
    assert exon_f1(train(tmp_path, single), single) > 0.6
    bacterial = profhmm.find_genes(ECOLI, output=tmp_path / "e.gff")
    model = profhmm.train_genes(ECOLI, gff=tmp_path / "e.gff")
    for used in model, profhmm.train_genes(ECOLI, init=model):
        again = {tuple(spans(gene)) for gene in profhmm.find_genes(ECOLI, model=used)}
        assert len(again & {tuple(spans(gene)) for gene in bacterial}) > 0.93 * len(bacterial)


def test_a_saved_model_is_the_model(tmp_path):
    model = profhmm.train_genes(LOCI, discriminative=False, output=tmp_path / "m.json")
    assert same(profhmm.find_genes(as_records("ACGT"), model=tmp_path / "m.json").model, model)


def test_the_shipped_model_gives_sound_genes(fly, loci):
    assert exon_f1("drosophila", loci) > 0.8
    for gene in fly:
        assert "*" not in gene.protein and (gene.dna.startswith("ATG") or not gene.has_start)
        assert 0 < gene.posterior <= min(exon.posterior for exon in gene.exons) + 1e-9 < 1 + 1e-6
        assert gene.posterior <= gene.start_posterior + 1e-9


def test_strand_windows_and_threads_change_nothing(loci, monkeypatch):
    text = "".join(text for text, _ in loci)
    whole = [spans(gene) for gene in profhmm.find_genes(as_records(text), model="drosophila")]
    mirrored = profhmm.find_genes(as_records(reverse_complement(text)), model="drosophila")
    size = len(text) + 1
    assert [[(size - b, size - a) for a, b in spans(g)[::-1]] for g in mirrored][::-1] == whole
    monkeypatch.setattr(finder, "_CORE", 20_000)
    monkeypatch.setattr(finder, "_MARGIN", 16_000)
    one, three = (
        list(profhmm.find_genes(as_records(text), model="drosophila", cpu=n)) for n in (1, 3)
    )
    assert one == three and [spans(gene) for gene in one] == whole


def sure_genes(fly):
    sure = [g for g in fly if g.posterior > 0.5 and len(g.exons) > 1 and len(g.protein) > 300]
    return [(gene, DNA.decode(gene.contig.bases)) for gene in sure]


def test_a_cut_gene_is_marked_and_keeps_its_frame(fly):
    halves = []
    for gene, text in sure_genes(fly):
        middle = sum(max(gene.exons, key=lambda exon: exon.end - exon.start)[:2]) // 2
        pieces = as_records(text[:middle], text[middle:])
        halves += [
            (h, gene) for h in profhmm.find_genes(pieces, model="drosophila") if any(h.partial)
        ]
        closed = profhmm.find_genes(pieces, model="drosophila", closed=True)
        assert not any(any(other.partial) for other in closed)
    right = [half for half, gene in halves if half.protein in gene.protein]
    assert len(right) > 0.8 * len(halves) > 10 and {half.phase for half in right} == {0, 1, 2}


def test_an_intron_may_span_a_gap_but_an_exon_may_not(fly):
    gene, text = sure_genes(fly)[0]
    first, second = gene.exons[:2]
    for at, survives in ((first.end + second.start) // 2 - 5, True), (first.end - 25, False):
        found = profhmm.find_genes(
            as_records(text[:at] + "N" * 10 + text[at + 10 :]), model="drosophila"
        )
        assert (spans(gene) in map(spans, found)) == survives
        assert not any("N" in other.dna for other in found)


def test_soft_masking_counts_against_coding(fly):
    gene, text = sure_genes(fly)[0]
    masked = text[: gene.start] + text[gene.start : gene.end].lower() + text[gene.end :]
    for sequence, soft_masking, survives in [
        (masked, True, False),
        (masked, False, True),
        (text.lower(), True, True),
    ]:
        found = profhmm.find_genes(
            as_records(sequence), model="drosophila", soft_masking=soft_masking
        )
        assert (spans(gene) in map(spans, found)) == survives


@pytest.mark.parametrize("unit", ["", "A", "N", "ATG", "CAGGTG", "TTTTTCAGGTAAGTC"])
def test_low_complexity_gives_sound_genes(unit):
    for gene in profhmm.find_genes(as_records(unit * 3000, "AG", "ATGTAA"), model="drosophila"):
        assert "*" not in gene.protein and np.isfinite(gene.posterior)


@pytest.mark.skipif(not shutil.which("gt"), reason="needs GenomeTools")
def test_genometools_accepts_the_output_and_reads_the_same_proteins(loci, tmp_path):
    fasta, gff, gtf = (tmp_path / name for name in ("x.fa", "x.gff", "x.gtf"))
    SeqIO.write(as_records(*(text[1300:] for text, _ in loci if len(text) > 1400)), fasta, "fasta")
    genes = profhmm.find_genes(fasta, model="drosophila", output=gff)
    profhmm.find_genes(fasta, model="drosophila", output=gtf, output_format="gtf")

    def gt(*arguments):
        return subprocess.run(["gt", *arguments], check=True, capture_output=True, text=True).stdout

    gt("gff3validator", "-typecheck", "so", gff)
    assert gt("gtf_to_gff3", "-tidy", gtf).count("\tmRNA\t") == len(genes)
    gff.write_text(gt("gff3", "-sort", "-retainids", gff))
    text = gt(
        "extractfeat",
        "-type",
        "CDS",
        "-join",
        "-translate",
        "-seqfile",
        fasta,
        "-matchdescstart",
        gff,
    )
    proteins = ["".join(entry.split("\n")[1:]).rstrip("*") for entry in text.split(">")[1:]]
    assert sorted(proteins) == sorted(gene.protein for gene in genes)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([ECOLI], 1, "no CDS features to train on"),
        (["/dev/null"], 1, "no sequence to train on"),
        ([ECOLI, "--gff", ECOLI, "--init", "drosophila"], 2, "either --gff or --init"),
        ([ECOLI, "--gff", LOCI], 1, "line 1: expected nine tab-separated columns"),
        ([LOCI, "-g", 2], 1, "give the right code with -g"),
        ([LOCI, "--init", "drosophila", "-g", 6], 2, "the model is for code 1"),
    ],
)
def test_the_command_explains_bad_input(cli, tmp_path, arguments, status, message):
    outcome = cli("train-genes", *arguments, "-o", tmp_path / "model")
    assert (outcome.status, outcome.err.count("\n")) == (status, 1) and message in outcome.err
    assert not list(tmp_path.iterdir())


def test_annotation_of_other_sequences_is_refused(loci, tmp_path):
    with pytest.raises(profhmm.InputError, match="a sequence that is not in the input"):
        train(tmp_path, loci[:1], gff_rows(loci[1][1], spans(loci[1][1])))
