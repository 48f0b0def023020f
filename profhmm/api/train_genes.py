"""Training gene models."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from profhmm.api.inputs.genomes import genome_parts
from profhmm.api.inputs.sequences import Sequences, sequences_name
from profhmm.core.errors import InputError, OptionError
from profhmm.core.genetic_codes import genetic_code as lookup_code
from profhmm.core.messages import listed, log
from profhmm.core.threads import Progress, no_progress, thread_count
from profhmm.formats.files import FilePath, InputFile, check_distinct, open_outputs, source_name
from profhmm.formats.genes import genbank
from profhmm.formats.genes.gff import read_transcripts
from profhmm.formats.genes.model import GeneModel, builtin_models, load_gene_model, write_gene_model
from profhmm.genes.annotated import INNER_STOP, sound_genes
from profhmm.genes.contigs import Contigs
from profhmm.genes.eukaryotes import training
from profhmm.genes.eukaryotes.loci import training_loci
from profhmm.genes.eukaryotes.model import EukaryoteModel
from profhmm.genes.jobs import on_threads
from profhmm.genes.prokaryotes.builtin import BACTERIAL_CODE
from profhmm.genes.prokaryotes.finder import MIN_TRAINING_BASES, Finder
from profhmm.genes.prokaryotes.model import START_CODONS
from profhmm.genes.prokaryotes.training import only_annotated
from profhmm.genes.results import Exon, Transcript

STANDARD_CODE = 1
_ENOUGH_GENES, _NAMES_SHOWN = 200, 20
# A prokaryote's annotation has few joins (frameshifts, the origin) and covers most of its DNA.
_MAX_JOINED_SHARE, _MIN_CODING_SHARE = 0.03, 0.6


def _record_transcripts(records: list[Any]) -> Iterator[Transcript]:
    for record in records:
        for feature in record.features:
            if feature.type == "CDS" and (place := feature.location) is not None:
                exons = sorted(Exon(int(part.start) + 1, int(part.end)) for part in place.parts)
                yield Transcript(str(place), record.id, place.strand or 0, tuple(exons))


def _read(sequences: Sequences, soft_masking: bool) -> tuple[Contigs, list[Transcript]]:
    """The contigs, and the coding sequences that come with them."""
    transcripts: list[Transcript] = []
    if not isinstance(sequences, str | os.PathLike):
        sequences = [sequences] if hasattr(sequences, "seq") else list(sequences)
    parts = list(genome_parts(sequences, soft_masking=soft_masking))
    for part in parts:
        transcripts += (x for record in part.records for x in genbank.transcripts(record))
    if isinstance(sequences, list):
        transcripts += _record_transcripts(sequences)
    return Contigs.join(sequences_name(sequences), [part.contigs for part in parts]), transcripts


def _looks_prokaryotic(contigs: Contigs, transcripts: list[Transcript]) -> bool:
    joins = sum(len(transcript.exons) > 1 for transcript in transcripts)
    coding = sum(end - start for transcript in transcripts for start, end, _ in transcript.exons)
    return bool(
        joins <= _MAX_JOINED_SHARE * len(transcripts)
        and coding >= _MIN_CODING_SHARE * contigs.plain_bases.sum()
    )


def _from_annotation(
    source: str,
    contigs: Contigs,
    transcripts: list[Transcript],
    code: int | None,
    discriminative: bool,
    cpu: int,
) -> GeneModel:
    if not transcripts:
        raise InputError(
            f"{source}: no CDS features to train on; give annotated GenBank, or --gff, or --init"
        )
    is_prokaryote = _looks_prokaryotic(contigs, transcripts)
    code = code or (BACTERIAL_CODE if is_prokaryote else STANDARD_CODE)
    indices = {name: index for index, name in enumerate(contigs.names)}
    named = {name: contigs.result(index, code) for name, index in indices.items()}
    genes, skipped = sound_genes(named, transcripts, START_CODONS if is_prokaryote else ("ATG",))
    if len(skipped.get(INNER_STOP, [])) > len(genes) / 2 + 5:
        raise InputError(
            f"{source}: {len(skipped[INNER_STOP]):,} of {len(transcripts):,} genes have "
            f"{INNER_STOP} in genetic code {code}; give the right code with -g"
        )
    if not genes:
        fault, names = max(skipped.items(), key=lambda entry: len(entry[1]))
        raise InputError(
            f"{source}: no gene can be used; {names[0]} and most others have {fault}; "
            "give the annotation of these very sequences"
        )
    for fault, names in skipped.items():
        log.warning("skipped %s with %s: %s", f"{len(names):,}", fault, listed(names, _NAMES_SHOWN))
    if is_prokaryote:
        log.info(
            "training on %s dense genes without introns, as for a prokaryote", f"{len(genes):,}"
        )
        places = {
            (indices[g.contig.name], g.start - 1, (g.end - g.start + 1) * g.strand) for g in genes
        }
        prior = builtin_models().at(contigs.pooled_gc(np.arange(len(contigs))), code)
        finder = Finder(builtin_models(), code, True, on_threads(cpu))
        return finder.trained(contigs, prior, scan=only_annotated(places))
    loci = training_loci(contigs, genes, transcripts)
    log.info(
        "training on %s genes with %s introns; left out %s shorter isoforms or overlapping genes",
        f"{len(loci):,}",
        f"{sum(len(locus.gene.exons) - 1 for locus in loci):,}",
        f"{len(genes) - len(loci):,}",
    )
    if len(loci) < _ENOUGH_GENES:
        log.warning("a model of fewer than %d genes is weak; add more if you can", _ENOUGH_GENES)
    return training.train(contigs, loci, code, discriminative, cpu)


def _adapted(contigs: Contigs, initial: GeneModel, cpu: int, progress: Progress) -> GeneModel:
    size = contigs.plain_bases.sum()
    if size < MIN_TRAINING_BASES:
        log.warning("%s bases say little, so the model stays close to the initial one", f"{size:,}")
    log.info("re-estimating the model on %s bases, without annotation", f"{size:,}")
    if isinstance(initial, EukaryoteModel):
        return training.adapt(contigs, initial, cpu, progress)
    finder = Finder(builtin_models(), initial.genetic_code, True, on_threads(cpu))
    return finder.trained(contigs, initial)


def train_genes(
    sequences: Sequences,
    *,
    gff: FilePath | None = None,
    init: GeneModel | FilePath | None = None,
    genetic_code: int | None = None,
    discriminative: bool = True,
    soft_masking: bool = True,
    output: FilePath | None = None,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> GeneModel:
    """Estimate a model for `find_genes`, and write it to `output` if that is given.

    The genes are the CDS features of a GenBank file or of Biopython records, or those of `gff`
    (GFF3 or GTF). With `init`, that model is instead re-estimated on the sequences alone.
    `discriminative` also fits the weights of the model's parts to the annotation.
    """
    if gff is not None and init is not None:
        raise OptionError("--init trains without annotation; give either --gff or --init")
    if genetic_code is not None:
        lookup_code(genetic_code)
    check_distinct([output], [sequences, gff, init])
    initial = None if init is None else load_gene_model(init, genetic_code)
    threads = thread_count(cpu)
    with open_outputs(output) as (out,):
        contigs, transcripts = _read(sequences, soft_masking)
        source = contigs.block.source
        if not contigs.plain_bases.any():
            raise InputError(f"{source}: no sequence to train on; give a FASTA or GenBank file")
        progress(None)
        if gff is not None:
            with InputFile(gff) as file:
                source, transcripts = source_name(gff), read_transcripts(file)
        if initial is None:
            model = _from_annotation(
                source, contigs, transcripts, genetic_code, discriminative, threads
            )
        else:
            model = _adapted(contigs, initial, threads, progress)
        if out:
            write_gene_model(out, model)
    return model
