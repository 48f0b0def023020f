"""profhmm stage: one command for each rule of the workflow.

A LISTING is a file of the workflow's plan that holds a list of paths.
"""

from pathlib import Path
from typing import Annotated, Any

import typer

from profhmm.cli.options import Cpu

stage = typer.Typer(help="The workflow's rules call these.", no_args_is_help=True)
Listing = Annotated[Path, typer.Argument(metavar="LISTING")]


def _listed(listing: Path) -> list[Any]:
    from profhmm.pipeline.records import read_records

    return list(read_records(listing, lambda value: value))


@stage.command()
def profiles(files: Listing, output: Path, curves: Path, cpu: Cpu = None) -> None:
    """Build or train the profiles of family files."""
    from profhmm.pipeline.families import make_profiles

    make_profiles(_listed(files), output, curves, cpu)


@stage.command()
def split(libraries: Listing, index: Path, shards: list[Path]) -> None:
    """Deal the profiles out to shards."""
    from profhmm.pipeline.families import split_library

    split_library(_listed(libraries), shards, index)


@stage.command()
def gene_model(
    sequences: Path,
    output: Path,
    gff: Path | None = None,
    init: str | None = None,
    code: int | None = None,
    cpu: Cpu = None,
) -> None:
    """Train a gene model, or adapt one."""
    from profhmm.pipeline.gene_models import learn_gene_model

    learn_gene_model(sequences, output, gff, init, code, cpu)


@stage.command()
def proteins(batch: Path, output: Path, model: str | None = None, cpu: Cpu = None) -> None:
    """Check a batch of samples, and find the genes of its genomes."""
    from profhmm.pipeline.proteins import find_proteins
    from profhmm.pipeline.records import Sample, read_records

    samples = (s._replace(model=model or s.model) for s in read_records(batch, Sample))
    find_proteins(samples, output, cpu)


@stage.command()
def search(
    shard: Path,
    batch: Path,
    output: Path,
    evalue: float,
    thresholds: Path | None = None,
    cpu: Cpu = None,
) -> None:
    """Search a batch with a shard."""
    from profhmm.pipeline.shards import search_shard

    search_shard(shard, batch, output, thresholds, evalue, cpu)


@stage.command()
def annotate(
    batch: Path,
    output: Path,
    hits: list[Path],
    prefix: str = "",
    resolve: bool = True,
    pfam_dat: Path | None = None,
) -> None:
    """Merge a batch's shards, resolve overlaps, and write tables and GFF3."""
    from profhmm.pipeline.annotate import annotate_batch, overlap_resolver

    annotate_batch(batch, hits, output, prefix, overlap_resolver(resolve, pfam_dat))


@stage.command()
def refine(
    shard: Path, batches: Listing, output: Path, curves: Path, index: Path, cpu: Cpu = None
) -> None:
    """Re-estimate a shard's profiles on their members."""
    from profhmm.pipeline.learning import refine_shard

    refine_shard(shard, _listed(batches), output, curves, index, cpu)


@stage.command()
def align(batches: Listing, index: Path, output: Path) -> None:
    """Write each family's member alignment."""
    from profhmm.pipeline.members import align_members

    align_members(_listed(batches), index, output)


@stage.command()
def count(batches: Listing, output: Path, indexes: list[Path]) -> None:
    """Write the family x sample table."""
    from profhmm.pipeline.summary import write_counts

    write_counts(_listed(batches), indexes, output)


@stage.command()
def report(contents: Path, output: Path, samples: Path) -> None:
    """Write the report and the table of samples."""
    from profhmm.pipeline.reporting import Contents, write_report
    from profhmm.pipeline.summary import write_samples

    parts = Contents(*_listed(contents))
    write_samples(parts.batches, samples)
    write_report(parts, output)


@stage.command()
def check(batches: Listing, results: Path) -> None:
    """Fail if a sample did."""
    from profhmm.pipeline.summary import check_samples

    check_samples(_listed(batches), results)
