"""profhmm train"""

from typing import Annotated

from typer import Argument, Option

from profhmm.cli.build import Amino, Dna, Rna, chosen_alphabet
from profhmm.cli.options import Cpu, Output, progress_bar


def train(
    sequences: Annotated[str, Argument(metavar="SEQUENCES", help="FASTA, one family, unaligned.")],
    output: Output = "-",
    init: Annotated[
        str | None, Option(metavar="PROFILE", help="Refine this profile. [default: learn anew]")
    ] = None,
    alignment: Annotated[
        str | None, Option(metavar="FILE", help="Write the multiple alignment here.")
    ] = None,
    outformat: Annotated[
        str | None,
        Option(
            metavar="FORMAT", help="Of the alignment, as for align. [default: by suffix, or afa]"
        ),
    ] = None,
    history: Annotated[
        str | None, Option(metavar="FILE", help="Write a table of each iteration's likelihood.")
    ] = None,
    name: Annotated[
        str | None,
        Option("-n", "--name", metavar="NAME", help="[default: that of --init, or of the file]"),
    ] = None,
    amino: Amino = False,
    dna: Dna = False,
    rna: Rna = False,
    keep_length: Annotated[
        bool, Option("--keep-length", help="Neither add nodes to --init nor remove any.")
    ] = False,
    max_iterations: Annotated[
        int, Option(metavar="N", help="Iterations of the last round, at most.")
    ] = 20,
    tolerance: Annotated[
        float, Option(metavar="X", help="Stop at a gain below X nats per sequence and node.")
    ] = 3e-4,
    ere: Annotated[
        float | None,
        Option(metavar="X", help="Aim at X bits per node. [default: 0.59; 0.62 for nucleotides]"),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Picks the samples of a large family.")] = 42,
    cpu: Cpu = None,
) -> None:
    """Train a profile on unaligned sequences."""
    from profhmm.api import train as api

    with progress_bar("training") as progress:
        api.train(
            sequences,
            init=init,
            output=output,
            alignment=alignment,
            outformat=outformat,
            history=history,
            name=name,
            alphabet=chosen_alphabet(amino, dna, rna),
            keep_length=keep_length,
            max_iterations=max_iterations,
            tolerance=tolerance,
            ere=ere,
            seed=seed,
            cpu=cpu,
            progress=progress,
        )
