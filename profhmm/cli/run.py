"""profhmm run"""

import logging
import shlex
from typing import Annotated

from typer import Argument, Option

from profhmm.cli.options import Cpu, progress_bar
from profhmm.core.errors import OptionError


def run_workflow(
    families: Annotated[
        list[str],
        Option(
            metavar="PATH",
            help="Profiles, alignments or unaligned FASTA, or a folder of them. Repeatable.",
        ),
    ],
    output: Annotated[
        str, Option("-o", "--output", metavar="DIRECTORY", help="A run there resumes.")
    ],
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT...", help="Genomes and protein FASTA, or folders of them."),
    ] = None,
    samples: Annotated[
        str | None, Option(metavar="SHEET", help="A TSV or CSV that lists samples.")
    ] = None,
    evalue: Annotated[
        float | None,
        Option("-E", metavar="X", help="For profiles with no other threshold. [default: 1e-5]"),
    ] = None,
    thresholds: Annotated[
        str | None, Option(metavar="TABLE", help="Bit scores by profile, such as KOfam's ko_list.")
    ] = None,
    pfam_dat: Annotated[
        str | None, Option(metavar="FILE", help="Pfam-A.hmm.dat, for clans and nesting.")
    ] = None,
    keep_overlaps: Annotated[
        bool, Option("--keep-overlaps", help="Keep domains that a stronger one overlaps.")
    ] = False,
    refine: Annotated[
        bool, Option("--refine", help="Re-estimate the profiles on their members; search again.")
    ] = False,
    genetic_code: Annotated[
        int | None, Option("-g", metavar="CODE", help="[default: 11 or 4, as detected]")
    ] = None,
    meta: Annotated[bool, Option("--meta", help="The genomes are metagenomes.")] = False,
    model: Annotated[str | None, Option(metavar="M", help="A gene model for all genomes.")] = None,
    shards: Annotated[
        int | None, Option(metavar="N", help="Split the profiles over N jobs. [default: 1]")
    ] = None,
    batch_megabytes: Annotated[
        float | None, Option(metavar="X", help="Samples share a job up to this size. [default: 25]")
    ] = None,
    profile: Annotated[
        str | None, Option(metavar="slurm|FOLDER", help="Submit jobs with this Snakemake profile.")
    ] = None,
    snakemake: Annotated[
        str, Option(metavar="'ARGUMENTS'", show_default=False, help="Passed on to Snakemake.")
    ] = "",
    dry_run: Annotated[bool, Option("-n", "--dry-run", help="Only list the jobs.")] = False,
    cpu: Cpu = None,
) -> None:
    """Run the whole pipeline: genes, families, tables and a report."""
    from profhmm.pipeline.launch import run

    try:
        snakemake_arguments = shlex.split(snakemake)
    except ValueError as error:
        raise OptionError(f"--snakemake: {error}") from None
    with progress_bar("running") as progress:
        report = run(
            inputs or [],
            families=families,
            output=output,
            samples=samples,
            evalue=evalue,
            thresholds=thresholds,
            pfam_dat=pfam_dat,
            resolve_overlaps=not keep_overlaps,
            refine=refine,
            genetic_code=genetic_code,
            meta=meta,
            model=model,
            shards=shards,
            batch_megabytes=batch_megabytes,
            profile=profile,
            snakemake_arguments=snakemake_arguments,
            dry_run=dry_run,
            cpu=cpu,
            progress=progress,
        )
    if report.exists() and not dry_run:
        logging.getLogger("profhmm").info("done; open %s", report)
