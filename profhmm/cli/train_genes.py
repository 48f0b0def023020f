"""profhmm train-genes"""

from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, off_switch, value
from profhmm.cli.progress import progress_bar


@click.command("train-genes")
@argument("sequences", "SEQUENCES", "Annotated GenBank, or FASTA with --gff or --init.")
@options.output
@value("--gff", "FILE", "The annotation, as GFF3 or GTF.")
@value("--init", "MODEL", "Adapt this model to the sequences, unannotated.")
@value("-g --genetic-code", "CODE", "NCBI translation table. [default: standard]", int)
@off_switch("--counts-only discriminative", "Do not fit the weights of the model's parts.")
@options.ignore_case
@options.cpu
def train_genes(**given: Any) -> None:
    """Train a model for `profhmm genes`, with or without introns."""
    from profhmm.api.train_genes import train_genes

    with progress_bar("training") as progress:
        train_genes(**given, progress=progress)
