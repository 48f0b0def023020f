"""Gene finding."""

from collections.abc import Iterator
from itertools import chain

from profhmm.api.genes_result import Annotation, Summary
from profhmm.api.inputs.genomes import Part, genome_parts
from profhmm.api.inputs.sequences import Sequences, sequences_name
from profhmm.core.errors import InputError, OptionError
from profhmm.core.genetic_codes import genetic_code as lookup_code
from profhmm.core.messages import log
from profhmm.core.threads import Progress, no_progress, thread_count
from profhmm.formats.files import FilePath, check_distinct, open_outputs
from profhmm.formats.genes.model import GeneModel, builtin_models, load_gene_model, write_gene_model
from profhmm.formats.genes.output import FORMATS, GeneWriter
from profhmm.genes.contigs import Contigs
from profhmm.genes.eukaryotes import finder as eukaryotes
from profhmm.genes.eukaryotes.model import EukaryoteModel
from profhmm.genes.eukaryotes.scores import Scores as EukaryoteScores
from profhmm.genes.jobs import carry_out, on_threads
from profhmm.genes.prokaryotes.finder import Finder
from profhmm.genes.prokaryotes.scores import Scores as ProkaryoteScores
from profhmm.genes.table import GeneTable

MAX_GENOME_BASES = 32_000_000  # twice the largest prokaryotic genomes known
_MAX_META_THREADS = 8  # more would only wait for the interpreter, holding blocks in memory


def _with_progress(parts: Iterator[Part], progress: Progress) -> Iterator[Contigs]:
    for part in parts:
        yield part.contigs
        progress(part.fraction_read)


def _with_model(
    blocks: Iterator[Contigs], finder: Finder, model: GeneModel, cpu: int
) -> Iterator[GeneTable]:
    if isinstance(model, EukaryoteModel):
        spliced = EukaryoteScores(model)
        return carry_out((eukaryotes.plan(x, spliced, finder.allow_cuts) for x in blocks), cpu)
    scores = ProkaryoteScores(model, finder.builtin)
    return carry_out((finder.with_model(contigs, scores) for contigs in blocks), cpu)


def _each_alone(blocks: Iterator[Contigs], finder: Finder, cpu: int) -> Iterator[GeneTable]:
    return carry_out(map(finder.each_alone, blocks), min(cpu, _MAX_META_THREADS))


def _with_training(
    source: str, blocks: Iterator[Contigs], finder: Finder, cpu: int
) -> tuple[Iterator[GeneTable], GeneModel | None]:
    """Train on the input, unless it proves too large for one genome."""
    held: list[Contigs] = []
    for contigs in blocks:
        held.append(contigs)
        if sum(part.block.letters.size for part in held) > MAX_GENOME_BASES:
            log.warning(
                "%s: too large for one prokaryotic genome, so each contig is annotated on its "
                "own, as with --meta",
                source,
            )
            return _each_alone(chain(held, blocks), finder, cpu), None
    table, model = finder.as_one_genome(Contigs.join(source, held))
    return iter([table]), model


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
    if output_format not in FORMATS:
        raise OptionError(f"the format is {output_format!r}; expected one of {', '.join(FORMATS)}")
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
    threads, source = thread_count(cpu), sequences_name(genome)
    finder = Finder(builtin_models(), code, not closed, on_threads(threads))
    kept, summary = [], Summary()
    with open_outputs(*paths) as (genes_out, proteins_out, nucleotides_out, model_out):
        writer = GeneWriter(output_format, genes_out, proteins_out, nucleotides_out)
        blocks = _with_progress(genome_parts(genome, circular, soft_masking), progress)
        if used is not None:
            tables = _with_model(blocks, finder, used, threads)
        elif meta:
            tables = _each_alone(blocks, finder, threads)
        else:
            tables, used = _with_training(source, blocks, finder, threads)
        if model_out:
            if used is None:
                raise InputError(
                    f"{source}: not one genome, so no one model fits it; leave out --save-model"
                )
            write_gene_model(model_out, used)
        for table in tables:
            summary.add(table)
            writer.write(table)
            if keep:
                kept.append(table)
        writer.ensure_header()
    summary.report(source, expects_prokaryote=model is None)
    return Annotation(kept, used)
