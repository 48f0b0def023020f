"""profhmm run"""

import shlex
from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, flag, off_switch, value
from profhmm.cli.progress import progress_bar
from profhmm.core.errors import OptionError
from profhmm.core.messages import log


@click.command("run")
@argument("inputs", "INPUT...", "Genomes and protein FASTA, or folders of them.", nargs=-1)
@value(
    "--families",
    "PATH",
    "Profiles, alignments or unaligned FASTA, or a folder of them. One path; repeat it for more.",
    multiple=True,
    required=True,
)
@value("-o --output", "DIRECTORY", "A run there resumes.", required=True)
@value("--samples", "SHEET", "A TSV or CSV that lists samples.")
@value("-E evalue", "X", "For profiles with no other threshold. [default: 1e-5]", float)
@value("--thresholds", "TABLE", "Bit scores by profile, such as KOfam's ko_list.")
@value("--pfam-dat", "FILE", "Pfam-A.hmm.dat, for clans and nesting.")
@off_switch("--keep-overlaps resolve_overlaps", "Keep domains that a stronger one overlaps.")
@flag("--refine", "Re-estimate the profiles on their members; search again.")
@value("-g genetic_code", "CODE", "[default: 11 or 4, as detected]", int)
@flag("--meta", "The genomes are metagenomes.")
@value("--model", "M", "A gene model for all genomes.")
@value("--shards", "N", "Split the profiles over N jobs. [default: 1]", int)
@value("--batch-megabytes", "X", "Samples share a job up to this size. [default: 25]", float)
@value("--profile", "slurm|FOLDER", "Submit jobs with this Snakemake profile.")
@value("--snakemake", "'ARGUMENTS'", "Passed on to Snakemake.")
@flag("-n --dry-run", "Only list the jobs.")
@options.cpu
def run_workflow(snakemake: str | None, **given: Any) -> None:
    """Run the whole pipeline: genes, families, tables and a report."""
    from profhmm.pipeline.launch import run

    try:
        passed_on = shlex.split(snakemake or "")
    except ValueError as error:
        raise OptionError(f"--snakemake: {error}") from None
    with progress_bar("running") as progress:
        report = run(**given, snakemake_arguments=passed_on, progress=progress)
    if report.exists() and not given["dry_run"]:
        log.info("done; open %s", report)
