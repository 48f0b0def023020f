"""profhmm stage: one command for each rule of the workflow.

A listing is a file of the workflow's plan that holds a list of paths.
"""

from pathlib import Path
from typing import Any

import click

from profhmm.cli import options

stage = click.Group("stage", help="The workflow's rules call these.", hidden=True)


def _command(*paths: str) -> Any:
    """A stage whose arguments are paths. A last name that ends in "..." takes any number."""

    def declare(function: Any) -> Any:
        for name in reversed(paths):
            count = -1 if name.endswith("...") else 1
            function = click.argument(name.rstrip("."), type=Path, nargs=count)(function)
        return stage.command()(function)

    return declare


def _listed(listing: Path) -> list[Any]:
    from profhmm.pipeline.records import read_records

    return list(read_records(listing, lambda value: value))


@_command("files", "output", "curves")
@options.cpu
def profiles(files: Path, output: Path, curves: Path, cpu: int | None) -> None:
    """Build or train the profiles of family files."""
    from profhmm.pipeline.families import make_profiles

    make_profiles(_listed(files), output, curves, cpu)


@_command("libraries", "index", "shards...")
def split(libraries: Path, index: Path, shards: tuple[Path, ...]) -> None:
    """Deal the profiles out to shards."""
    from profhmm.pipeline.families import split_library

    split_library(_listed(libraries), list(shards), index)


@_command("sequences", "output")
@click.option("--gff", type=Path)
@click.option("--init")
@click.option("--code", type=int)
@options.cpu
def gene_model(
    sequences: Path,
    output: Path,
    gff: Path | None,
    init: str | None,
    code: int | None,
    cpu: int | None,
) -> None:
    """Train a gene model, or adapt one."""
    from profhmm.pipeline.gene_models import learn_gene_model

    learn_gene_model(sequences, output, gff, init, code, cpu)


@_command("batch", "output")
@click.option("--model")
@options.cpu
def proteins(batch: Path, output: Path, model: str | None, cpu: int | None) -> None:
    """Check a batch of samples, and find the genes of its genomes."""
    from profhmm.pipeline.proteins import find_proteins
    from profhmm.pipeline.records import Sample, read_records

    samples = (s._replace(model=model or s.model) for s in read_records(batch, Sample))
    find_proteins(samples, output, cpu)


@_command("shard", "batch", "output")
@click.argument("evalue", type=float)
@click.option("--thresholds", type=Path)
@options.cpu
def search(
    shard: Path, batch: Path, output: Path, evalue: float, thresholds: Path | None, cpu: int | None
) -> None:
    """Search a batch with a shard."""
    from profhmm.pipeline.shards import search_shard

    search_shard(shard, batch, output, thresholds, evalue, cpu)


@_command("batch", "output", "hits...")
@click.option("--prefix", default="")
@click.option("--resolve/--no-resolve", default=True)
@click.option("--pfam-dat", type=Path)
def annotate(
    batch: Path,
    output: Path,
    hits: tuple[Path, ...],
    prefix: str,
    resolve: bool,
    pfam_dat: Path | None,
) -> None:
    """Merge a batch's shards, resolve overlaps, and write tables and GFF3."""
    from profhmm.pipeline.annotate import annotate_batch, overlap_resolver

    annotate_batch(batch, list(hits), output, prefix, overlap_resolver(resolve, pfam_dat))


@_command("shard", "batches", "output", "curves", "index")
@options.cpu
def refine(
    shard: Path, batches: Path, output: Path, curves: Path, index: Path, cpu: int | None
) -> None:
    """Re-estimate a shard's profiles on their members."""
    from profhmm.pipeline.learning import refine_shard

    refine_shard(shard, _listed(batches), output, curves, index, cpu)


@_command("batches", "index", "output")
def align(batches: Path, index: Path, output: Path) -> None:
    """Write each family's member alignment."""
    from profhmm.pipeline.members import align_members

    align_members(_listed(batches), index, output)


@_command("batches", "output", "indexes...")
def count(batches: Path, output: Path, indexes: tuple[Path, ...]) -> None:
    """Write the family x sample table."""
    from profhmm.pipeline.summary import write_counts

    write_counts(_listed(batches), list(indexes), output)


@_command("contents", "output", "samples")
def report(contents: Path, output: Path, samples: Path) -> None:
    """Write the report and the table of samples."""
    from profhmm.pipeline.reporting import Contents, write_report
    from profhmm.pipeline.summary import write_samples

    parts = Contents(*_listed(contents))
    write_samples(parts.batches, samples)
    write_report(parts, output)


@_command("batches", "results")
def check(batches: Path, results: Path) -> None:
    """Fail if a sample did."""
    from profhmm.pipeline.summary import check_samples

    check_samples(_listed(batches), results)
