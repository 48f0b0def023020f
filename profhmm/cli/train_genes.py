"""`profhmm train-genes`"""

from typing import Annotated

from typer import Argument, Option

from profhmm.cli.genes import IgnoreCase
from profhmm.cli.options import Cpu, Output, progress_bar


def train_genes(
    sequences: Annotated[
        str, Argument(metavar="SEQUENCES", help="Annotated GenBank, or FASTA with --gff or --init.")
    ],
    output: Output = "-",
    gff: Annotated[
        str | None, Option("--gff", metavar="FILE", help="The annotation, as GFF3 or GTF.")
    ] = None,
    init: Annotated[
        str | None,
        Option("--init", metavar="MODEL", help="Adapt this model to the sequences, unannotated."),
    ] = None,
    genetic_code: Annotated[
        int | None,
        Option(
            "-g",
            "--genetic-code",
            metavar="CODE",
            help="NCBI translation table. [default: standard]",
        ),
    ] = None,
    counts_only: Annotated[
        bool, Option("--counts-only", help="Do not fit the weights of the model's parts.")
    ] = False,
    ignore_case: IgnoreCase = False,
    cpu: Cpu = None,
) -> None:
    """Train a gene model, with introns if there are any, for `profhmm genes --model`."""
    from profhmm.api.train_genes import train_genes

    with progress_bar("training") as progress:
        train_genes(
            sequences,
            gff=gff,
            init=init,
            genetic_code=genetic_code,
            discriminative=not counts_only,
            soft_masking=not ignore_case,
            output=output,
            cpu=cpu,
            progress=progress,
        )
