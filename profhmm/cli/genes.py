"""profhmm genes"""

from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, flag, value
from profhmm.cli.progress import progress_bar


@click.command()
@argument("genome", "GENOME", "DNA as FASTA or GenBank.")
@options.output
@value("-f --format output_format", "gff|gtf|gbk", "GFF3, GTF or GenBank.", default="gff")
@value("-a --proteins", "FILE", "Write the proteins here.")
@value("-d --nucleotides", "FILE", "Write the coding sequences here.")
@value("-g --genetic-code", "CODE", "NCBI translation table. [default: 11 or 4, as detected]", int)
@flag("--meta", "Treat each contig on its own.")
@flag("--circular", "All contigs are circular.")
@flag("-c --closed", "Forbid genes that a contig end or a gap cuts.")
@value("--model", "FILE", "A saved or trained model, or `drosophila`.")
@value("--save-model", "FILE", "Write the trained model here.")
@options.ignore_case
@options.cpu
def genes(**given: Any) -> None:
    """Find the protein-coding genes of a genome or metagenome."""
    from profhmm.api.genes import find_genes

    with progress_bar("finding genes") as progress:
        find_genes(**given, keep=False, progress=progress)
