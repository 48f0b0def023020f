import gzip
import logging
import random

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import Seq, reverse_complement

import profhmm
from profhmm.genes.prokaryotes import finder
from tests.helpers import DATA, as_records

SAMPLES = DATA / "samples"


def sample(name):
    with gzip.open(SAMPLES / f"{name}.fna.gz", "rt") as file:
        return str(SeqIO.read(file, "fasta").seq)


ECOLI, LAMBDA = sample("ecoli_part"), sample("lambda")


def find(*sequences, **options):
    return profhmm.find_genes(as_records(*sequences), **options)


def places(genes):
    return [(gene.start, gene.end, gene.strand, gene.partial) for gene in genes]


def stops(genes):
    return {(g.contig.name, g.strand, g.end if g.strand > 0 else g.start) for g in genes}


def respelled(genes, text, spelling):
    """The genome with codons replaced inside its genes."""
    letters = list(text)
    for gene in genes:
        dna = gene.dna
        codons = [spelling(dna[at : at + 3]) for at in range(3, len(dna) - 3, 3)]
        dna = dna[:3] + "".join(codons) + dna[-3:].replace("TGA", "TAA")
        letters[gene.start - 1 : gene.end] = dna if gene.strand > 0 else reverse_complement(dna)
    return "".join(letters)


@pytest.fixture(scope="module")
def ecoli():
    return find(ECOLI)


@pytest.fixture(scope="module")
def code_4(ecoli):
    return respelled(ecoli, ECOLI, lambda codon: "TGA" if codon == "TGG" else codon)


def test_calls_agree_with_pyrodigal(ecoli):
    peer = pytest.importorskip("pyrodigal").GeneFinder()
    peer.train(ECOLI)
    theirs = {(gene.begin, gene.end): gene.translate() for gene in peer.find_genes(ECOLI)}
    same = [gene for gene in ecoli if (gene.start, gene.end) in theirs]
    assert len(same) > 0.85 * max(len(theirs), len(ecoli))
    assert all(gene.protein == theirs[gene.start, gene.end].rstrip("*") for gene in same)


def test_lambda_takes_the_built_in_model(caplog):
    with caplog.at_level(logging.INFO, "profhmm"):
        genes = find(LAMBDA)
    assert "too few to train on" in caplog.text
    # The terminase subunits Nu1 and A, and the repressor cI, as RefSeq has them.
    assert {(191, 736, 1), (711, 2636, 1), (37227, 37940, -1)} <= {p[:3] for p in places(genes)}


def test_the_reverse_complement_gives_the_mirrored_calls(ecoli):
    size, mirrored = len(ECOLI) + 1, list(find(reverse_complement(ECOLI)))[::-1]
    assert places(ecoli) == [(size - b, size - a, -s, p[::-1]) for a, b, s, p in places(mirrored)]
    assert [g.posterior for g in ecoli] == pytest.approx([g.posterior for g in mirrored], abs=1e-3)


@pytest.mark.parametrize("text", [ECOLI, LAMBDA, LAMBDA[:3000]], ids=len)
def test_a_circle_gets_the_same_calls_under_rotation(text):
    genes = list(find(text, circular=True))
    turn = genes[1].start + 50
    turned = list(find(text[turn:] + text[:turn], circular=True))
    assert sorted(gene.protein for gene in turned) == sorted(gene.protein for gene in genes)
    assert turned[-1].end > len(text) and turned[-1].dna == genes[1].dna
    assert not any(any(gene.partial) for gene in turned)


def test_windows_and_threads_change_nothing(ecoli, monkeypatch):
    monkeypatch.setattr(finder, "_CORE", 50_000)
    one, three = find(ECOLI, cpu=1), find(ECOLI, cpu=3)
    assert list(one) == list(three)
    assert places(one) == places(ecoli)


def test_a_giant_gene_survives_the_windows(ecoli, monkeypatch):
    monkeypatch.setattr(finder, "_CORE", 20_000)
    giant = "ATG" + "".join(gene.dna[:-3] for gene in list(ecoli)[1:60]) + "TAA"
    genes = find(ECOLI[:15_000] + "TAATAAGGAGGTAATAA" + giant + ECOLI[:5000], model=ecoli.model)
    assert max((gene.dna for gene in genes), key=len) == giant


def test_genes_stop_at_gaps_and_are_marked(ecoli):
    gene = next(gene for gene in ecoli if gene.end - gene.start > 2000)
    at = gene.start + 900
    gapped = ECOLI[:at] + "N" * 12 + ECOLI[at + 12 :]
    halves = [g for g in find(gapped) if g.end > at - 5 and g.start < at + 17]
    assert [(g.partial, g.strand) for g in halves] == [
        ((False, True), gene.strand),
        ((True, False), gene.strand),
    ]
    assert halves[0].end <= at and halves[1].start > at + 12
    assert all(half.protein in gene.protein for half in halves)
    assert not any(any(g.partial) or g.start <= at < g.end for g in find(gapped, closed=True))


def test_lower_case_and_ambiguity_codes_are_ordinary(ecoli):
    assert places(find(ECOLI.lower())) == places(ecoli)
    gene = next(g for g in ecoli if g.strand > 0 and g.dna.endswith("TAA") and g.has_start)
    glycine = gene.start + 3 * gene.protein.index("G", 20) + 1
    letters = list(ECOLI)
    letters[glycine], letters[gene.end - 1] = "N", "R"
    again = next(g for g in find("".join(letters)) if g.start == gene.start)
    assert (again.end, again.protein) == (gene.end, gene.protein)


def test_code_4_is_detected_and_a_given_code_is_obeyed(ecoli, code_4):
    found = find(code_4)
    assert (ecoli.model.genetic_code, found.model.genetic_code) == (11, 4)
    assert len(stops(found) & stops(ecoli)) > 0.9 * len(ecoli)
    for code, meta in (11, False), (25, False), (15, True), (2, True):
        genes = find(code_4[:30_000], genetic_code=code, meta=meta)
        assert len(genes) > 5 and genes.contigs[0].genetic_code == code
        assert all(g.protein[1:] == Seq(g.dna).translate(code)[1:].rstrip("*") for g in genes)


def test_meta_treats_each_contig_on_its_own(code_4):
    pieces = [LAMBDA[:5000], code_4[:20_000], "", "ACGT", "N" * 50, ECOLI[-220_000:]]
    together = find(*pieces, meta=True).contigs
    assert [contig.genetic_code for contig in together] == [11, 4, 11, 11, 11, 11]
    for contig, piece in zip(together, pieces, strict=True):
        assert places(contig.genes) == places(find(piece, meta=True))


def test_a_short_contig_teaches_its_own_codon_usage(ecoli, monkeypatch):
    rare = {"CTG": "CTA", "CGC": "CGA", "CGT": "CGG", "GGC": "GGA", "ACC": "ACA", "CCG": "CCC"}
    text = respelled(ecoli, ECOLI, lambda codon: rare.get(codon, codon))
    pieces = [text[at : at + 4000] for at in range(0, len(text), 4000)]
    adapted = sum(gene.posterior for gene in find(*pieces, meta=True))
    monkeypatch.setattr(finder, "with_own_usage", lambda parse, _: parse.genes)
    assert adapted > 1.03 * sum(gene.posterior for gene in find(*pieces, meta=True))


def test_a_mixed_assembly_is_noticed(ecoli, code_4, caplog):
    rich = {"GCT": "GCC", "GCA": "GCG", "AAA": "CGC", "ATT": "GTC", "GAA": "GAG", "GAT": "GAC"}
    rich |= {"TTA": "CTG", "AAT": "GCC", "TTT": "TTC", "TAT": "GGC", "CAA": "CAG", "GTT": "GTG"}
    high_gc = respelled(ecoli, ECOLI, lambda codon: rich.get(codon, codon))
    for other in high_gc, code_4:
        caplog.clear()
        mixed = find(ECOLI[:200_000], other[200_000:])
        assert "looks like a mix of genomes" in caplog.text
        assert places(mixed.contigs[1].genes) == places(find(other[200_000:]))
    caplog.clear()
    find(*(ECOLI[at : at + 2000] for at in range(0, len(ECOLI), 2000)))
    assert "mix" not in caplog.text


def test_input_too_large_for_one_genome_streams(monkeypatch, caplog):
    monkeypatch.setattr("profhmm.api.genes.MAX_GENOME_BASES", 50_000)
    assert places(find(LAMBDA, ECOLI[:9000])) == places(find(LAMBDA, ECOLI[:9000], meta=True))
    assert "too large for one prokaryotic genome" in caplog.text


def test_dna_without_genes_points_to_the_other_finder(caplog):
    letters = list(ECOLI[:120_000])
    random.Random(0).shuffle(letters)
    assert len(find("".join(letters))) < 20  # real DNA of this length has about 110
    assert "train-genes" in caplog.text


@pytest.mark.parametrize("unit", ["A", "ATG", "GC", "ATGTAA", "CAT"])
@pytest.mark.parametrize("circular", [False, True])
def test_low_complexity_gives_sound_genes(unit, circular):
    for gene in find(unit * (120_000 // len(unit)), circular=circular):
        assert "*" not in gene.protein and np.isfinite(gene.posterior + gene.start_posterior)
