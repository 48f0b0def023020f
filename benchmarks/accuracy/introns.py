"""Genes with introns: five-fold cross-validation beside AUGUSTUS, trained on the same folds."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import profhmm
from benchmarks.accuracy.genes import reliability
from benchmarks.harness import Bench, Timing
from profhmm.api.inputs.genomes import genome_parts
from profhmm.core.alphabets import DNA
from profhmm.formats.files import InputFile
from profhmm.formats.genes import genbank
from profhmm.formats.genes.gff import read_transcripts

FOLDS = 5
AUGUSTUS = Path("/usr/share/augustus")
STOP_EXCLUDED = "--stopCodonExcludedFromCDS=true"
Structure = tuple[str, int, tuple[tuple[int, int], ...]]  # contig, strand, exons with the stop


def read_loci(path: Path) -> tuple[dict[str, str], set[Structure]]:
    texts, truth = {}, set()
    for contigs, _, records in genome_parts(path):
        for n, record in enumerate(records):
            texts[record.name] = DNA.decode(contigs.sequence(n))
            for _, contig, strand, exons in genbank.transcripts(record):
                spans = [list(exon[:2]) for exon in exons]
                spans[-1 if strand > 0 else 0][strand > 0] += 3 * strand
                truth.add((contig, strand, tuple(map(tuple, spans))))
    return texts, truth


def structures(gff: Path) -> set[Structure]:
    with InputFile(gff) as file:
        return {(x.contig, x.strand, tuple(e[:2] for e in x.exons)) for x in read_transcripts(file)}


def exons_of(genes: set[Structure]) -> set:
    return {(contig, strand, span) for contig, strand, spans in genes for span in spans}


def accuracy(calls: set[Structure], truth: set[Structure]) -> str:
    called, true = exons_of(calls), exons_of(truth)
    exons, genes = 100 * len(called & true), 100 * len(calls & truth)
    return (
        f"exon F1 {2 * exons / (len(called) + len(true)):.1f} "
        f"({exons / len(true):.1f} / {exons / len(called):.1f}), "
        f"gene {genes / len(truth):.1f} / {genes / len(calls):.1f}"
    )


def write_fasta(path: Path, texts: dict[str, str]) -> Path:
    path.write_text("".join(f">{name}\n{text}\n" for name, text in texts.items()))
    return path


class Augustus:
    def __init__(self, bench: Bench, training: Path) -> None:
        self.bench, self.species = bench, f"--species={training.stem}"
        config = bench.scratch / "augustus"
        shutil.rmtree(config, ignore_errors=True)
        for folder in "model", "extrinsic", "parameters", "species/generic":
            shutil.copytree(AUGUSTUS / "config" / folder, config / folder, dirs_exist_ok=True)
        os.environ["AUGUSTUS_CONFIG_PATH"] = str(config)
        for command in (
            ["perl", AUGUSTUS / "scripts/new_species.pl", self.species],
            ["etraining", self.species, STOP_EXCLUDED, training],
        ):
            subprocess.run(command, check=True, capture_output=True)

    def predict(self, fasta: Path) -> tuple[set[Structure], Timing]:
        timing = self.bench.command(
            "augustus", self.species, STOP_EXCLUDED, "--softmasking=0", fasta
        )
        return structures(self.bench.stdout), timing


def cross_validation(bench: Bench, loci: Path) -> None:
    texts, truth = read_loci(loci)
    records = [record + "//\n" for record in loci.read_text().split("//\n")[:-1]]
    ours, counted, theirs, genes = set(), set(), set(), []
    for fold in range(FOLDS):
        training = bench.scratch / f"fold{fold}.gb"
        training.write_text("".join(x for n, x in enumerate(records) if n % FOLDS != fold))
        test = write_fasta(bench.scratch / "test.fa", dict(list(texts.items())[fold::FOLDS]))
        for calls, discriminative in (counted, False), (ours, True):
            model = profhmm.train_genes(training, discriminative=discriminative, cpu=1)
            found = profhmm.find_genes(test, model=model, output=bench.scratch / "ours.gff", cpu=1)
            calls |= structures(bench.scratch / "ours.gff")
        genes += found
        theirs |= Augustus(bench, training).predict(test)[0]
    work = "introns, cross-validation (sensitivity / precision)"
    bench.figure(work, accuracy(ours, truth), "AUGUSTUS", accuracy(theirs, truth))
    bench.figure(f"{work}, --counts-only", accuracy(counted, truth))
    true_exons, by_exon, by_gene = exons_of(truth), [], []
    for gene in genes:
        place = gene.contig.name, gene.strand
        by_exon += [(exon.posterior, (*place, exon[:2]) in true_exons) for exon in gene.exons]
        by_gene.append((gene.posterior, (*place, tuple(e[:2] for e in gene.exons)) in truth))
    reliability(bench, "exon posterior", by_exon)
    reliability(bench, "spliced gene posterior", by_gene)


def run(bench: Bench) -> None:
    loci = bench.unpacked("fly/loci.gb.gz")
    chromosome = "".join(read_loci(loci)[0].values())
    if bench.wants("introns accuracy: cross-validation"):
        cross_validation(bench, loci)
    if bench.wants(work := "introns accuracy: genes in 1 Mbp of shuffled DNA"):
        shuffled = "".join(random.Random(0).sample(chromosome, 1_000_000))
        fasta = write_fasta(bench.scratch / "shuffled.fa", {"shuffled": shuffled})
        theirs = Augustus(bench, loci).predict(fasta)[0]
        bench.figure(
            work, len(profhmm.find_genes(fasta, model="drosophila")), "AUGUSTUS", len(theirs)
        )
