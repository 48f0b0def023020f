"""`profhmm genes`"""

from typing import Annotated

from typer import Argument, Option

from profhmm.cli.options import Cpu, Output, progress_bar

GeneticCode = Annotated[
    int | None,
    Option(
        "-g",
        "--genetic-code",
        metavar="CODE",
        help="NCBI translation table. [default: 11 or 4, as detected]",
    ),
]
IgnoreCase = Annotated[
    bool, Option("--ignore-case", help="With introns, do not take lower case for masked repeats.")
]


def genes(
    genome: Annotated[str, Argument(metavar="GENOME", help="DNA as FASTA or GenBank.")],
    output: Output = "-",
    output_format: Annotated[
        str, Option("-f", "--format", metavar="gff|gtf|gbk", help="GFF3, GTF or GenBank.")
    ] = "gff",
    proteins: Annotated[
        str | None, Option("-a", "--proteins", metavar="FILE", help="Write the proteins here.")
    ] = None,
    nucleotides: Annotated[
        str | None,
        Option("-d", "--nucleotides", metavar="FILE", help="Write the coding sequences here."),
    ] = None,
    genetic_code: GeneticCode = None,
    meta: Annotated[bool, Option("--meta", help="Treat each contig on its own.")] = False,
    circular: Annotated[bool, Option("--circular", help="All contigs are circular.")] = False,
    closed: Annotated[
        bool, Option("-c", "--closed", help="Forbid genes that a contig end or a gap cuts.")
    ] = False,
    model: Annotated[
        str | None,
        Option("--model", metavar="FILE", help="A saved or trained model, or `drosophila`."),
    ] = None,
    save_model: Annotated[
        str | None, Option("--save-model", metavar="FILE", help="Write the trained model here.")
    ] = None,
    ignore_case: IgnoreCase = False,
    cpu: Cpu = None,
) -> None:
    """Find the protein-coding genes of a genome or metagenome."""
    from profhmm.api.genes import find_genes

    with progress_bar("finding genes") as progress:
        find_genes(
            genome,
            genetic_code=genetic_code,
            meta=meta,
            model=model,
            circular=circular,
            closed=closed,
            soft_masking=not ignore_case,
            output=output,
            output_format=output_format,
            proteins=proteins,
            nucleotides=nucleotides,
            save_model=save_model,
            keep=False,
            cpu=cpu,
            progress=progress,
        )
