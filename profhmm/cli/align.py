"""profhmm align"""

from typing import Annotated

from typer import Argument, Option

from profhmm.cli.options import Cpu, Output, progress_bar


def align(
    profile: Annotated[str, Argument(metavar="PROFILE", help="An HMM file with one profile.")],
    sequences: Annotated[str, Argument(metavar="SEQUENCES", help="FASTA.")],
    output: Output = "-",
    outformat: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="stockholm, afa, a2m, a3m or clustal. [default: by suffix, or stockholm]",
        ),
    ] = None,
    trim: Annotated[
        bool, Option("--trim", help="Leave out the residues before and after the domain.")
    ] = False,
    viterbi: Annotated[
        bool, Option("--viterbi", help="Take the likeliest path, not the most accurate one.")
    ] = False,
    cpu: Cpu = None,
) -> None:
    """Align sequences to a profile."""
    from profhmm.api import align as api

    with progress_bar("aligning") as progress:
        api.align(
            profile,
            sequences,
            output=output,
            outformat=outformat,
            trim=trim,
            viterbi=viterbi,
            cpu=cpu,
            progress=progress,
        )
