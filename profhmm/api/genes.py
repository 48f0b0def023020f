"""Gene finding."""

import logging
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from profhmm.api.genomes import Part, genome_parts
from profhmm.api.inputs import Sequences, sequences_name
from profhmm.core.errors import InputError, OptionError
from profhmm.core.genetic_codes import genetic_code as lookup_code
from profhmm.core.threads import Progress, no_progress, thread_count
from profhmm.formats.files import FilePath, InputFile, check_distinct, open_outputs
from profhmm.formats.genbank import write_genbank
from profhmm.formats.gene_fasta import write_coding_sequences, write_proteins
from profhmm.formats.gene_model import (
    NAMED_MODELS,
    GeneModel,
    builtin_models,
    read_gene_model,
    write_gene_model,
)
from profhmm.formats.gff import GFF3_HEADER, write_gff3, write_gtf
from profhmm.genes.contigs import Contigs
from profhmm.genes.eukaryotes import finder as eukaryotes
from profhmm.genes.eukaryotes.model import EukaryoteModel
from profhmm.genes.prokaryotes.finder import Finder
from profhmm.genes.results import Contig, Gene

log = logging.getLogger("profhmm")

MAX_GENOME_BASES = 32_000_000  # twice the largest prokaryotic genomes known
_MIN_CODING_SHARE, _ENOUGH_TO_JUDGE = 0.6, 20_000
_WRITERS = {"gff": write_gff3, "gtf": write_gtf, "gbk": write_genbank}


@dataclass(frozen=True)
class Annotation:
    """What `find_genes` found. Iterating over it gives the genes."""

    contigs: list[Contig]
    model: GeneModel | None  # None when each contig had its own

    def __iter__(self) -> Iterator[Gene]:
        return chain.from_iterable(contig.genes for contig in self.contigs)

    def __len__(self) -> int:
        return sum(len(contig.genes) for contig in self.contigs)


def load_gene_model(model: GeneModel | FilePath, code: int | None = None) -> GeneModel:
    """A model, its file, or the name of a shipped one. `code` is what the user asked for."""
    if isinstance(model, str | os.PathLike):
        is_name = model in NAMED_MODELS and not Path(model).is_file()
        with InputFile(NAMED_MODELS[str(model)] if is_name else model) as file:
            model = read_gene_model(file)
    if code not in (None, model.genetic_code):
        raise OptionError(
            f"the genetic code is {code} but the model is for code {model.genetic_code}; "
            f"train a model with -g {code}, or leave out -g"
        )
    return model


def _annotate(
    source: str, blocks: Iterator[Contigs], finder: Finder, model: GeneModel | None, meta: bool
) -> Iterator[Annotation]:
    """Annotate block by block, unless the input is one genome that must be trained on."""
    if model is not None:
        for contigs in blocks:
            if isinstance(model, EukaryoteModel):
                yield Annotation(
                    eukaryotes.find(contigs, model, finder.allow_cuts, finder.cpu), model
                )
            else:
                yield Annotation(finder.with_model(contigs, model), model)
        return
    held: list[Contigs] = []
    size = 0
    while not meta and size <= MAX_GENOME_BASES:
        if (following := next(blocks, None)) is None:
            yield Annotation(*finder.as_one_genome(Contigs.join(source, held)))
            return
        held.append(following)
        size += following.block.letters.size
    if not meta:
        log.warning(
            "%s: too large for one prokaryotic genome, so each contig is annotated on its own, "
            "as with --meta",
            source,
        )
    yield from (Annotation(found, None) for found in finder.stream_alone(chain(held, blocks)))


class _Summary:
    def __init__(self) -> None:
        self.genes = self.bases = self.coding_bases = 0
        self.codes: Counter[int] = Counter()

    def reading(self, parts: Iterator[Part], progress: Progress) -> Iterator[Contigs]:
        for part in parts:
            self.bases += int(part.contigs.plain_bases.sum())
            yield part.contigs
            progress(part.fraction_read)

    def add(self, contig: Contig) -> None:
        self.codes[contig.genetic_code] += 1
        self.genes += len(contig.genes)
        self.coding_bases += sum(
            [end - start for gene in contig.genes for start, end, _ in gene.exons]
        )

    def report(self, source: str, expects_prokaryote: bool) -> None:
        if not self.bases:
            log.warning("%s: no sequence, so there are no genes", source)
            return
        codes = ", ".join(f"{count:,} in code {code}" for code, count in self.codes.most_common())
        log.info("genes: %s; contigs: %s", f"{self.genes:,}", codes)
        share = self.coding_bases / self.bases
        if expects_prokaryote and self.bases >= _ENOUGH_TO_JUDGE and share < _MIN_CODING_SHARE:
            log.warning(
                "%s: genes cover only %.0f%%, so this does not look prokaryotic; for genes with "
                "introns give --model drosophila, or a model from `profhmm train-genes`",
                *(source, 100 * share),
            )


def find_genes(
    genome: Sequences,
    *,
    genetic_code: int | None = None,
    meta: bool = False,
    model: GeneModel | FilePath | None = None,
    circular: bool = False,
    closed: bool = False,
    soft_masking: bool = True,
    output: FilePath | None = None,
    output_format: str = "gff",
    proteins: FilePath | None = None,
    nucleotides: FilePath | None = None,
    save_model: FilePath | None = None,
    keep: bool = True,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> Annotation:
    """Find the protein-coding genes of a FASTA or GenBank file, or of Biopython records.

    Without a `model`, the input is taken for prokaryotic and the finder trains itself on it; `meta`
    treats each contig on its own. `genetic_code` is an NCBI table, by default 11 or 4 as detected.
    `circular` says that all contigs are. `closed` forbids genes that a contig end or a gap cuts.

    `model` is a saved or trained model, or "drosophila". One with introns takes lower case in a
    contig of mixed case for repeats, unless `soft_masking` is off.

    The genes go to `output` (as "gff", "gtf" or "gbk"), `proteins` and `nucleotides`, where
    given. With `keep=False` the result holds no contigs, so that a metagenome can stream through.
    """
    if output_format not in _WRITERS:
        raise OptionError(f"the format is {output_format!r}; expected one of {', '.join(_WRITERS)}")
    if meta and (model is not None or save_model is not None):
        raise OptionError("--meta has a model for each contig; leave out --model and --save-model")
    if genetic_code is not None:
        lookup_code(genetic_code)
    paths = output, proteins, nucleotides, save_model
    check_distinct(paths, [genome, model])
    used = None if model is None else load_gene_model(model, genetic_code)
    if circular and isinstance(used, EukaryoteModel):
        raise OptionError("a model with introns reads linear sequences; leave out --circular")
    code = genetic_code if used is None else used.genetic_code
    finder = Finder(builtin_models(), code, not closed, thread_count(cpu))
    source, kept, summary = sequences_name(genome), [], _Summary()
    with open_outputs(*paths) as (*handles, model_out):
        writers = _WRITERS[output_format], write_proteins, write_coding_sequences
        open_writers = [(write, out) for write, out in zip(writers, handles, strict=True) if out]
        blocks = summary.reading(genome_parts(genome, circular, soft_masking), progress)
        batches = _annotate(source, blocks, finder, used, meta)
        # Bad input mostly shows in the first batch, before a pipe gets the header.
        batches = chain(list(islice(batches, 1)), batches)
        if handles[0] and output_format == "gff":
            handles[0].write(GFF3_HEADER)
        for found in batches:
            for contig in found.contigs:
                summary.add(contig)
                for write, out in open_writers:
                    write(out, contig)
                if not keep:
                    contig.genes.clear()  # they point back to it, and would keep its block alive
            used = found.model
            kept += found.contigs * keep
        if model_out:
            if used is None:
                raise InputError(
                    f"{source}: not one genome, so no one model fits it; leave out --save-model"
                )
            write_gene_model(model_out, used)
    summary.report(source, expects_prokaryote=model is None)
    return Annotation(kept, used)
