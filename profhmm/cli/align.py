"""profhmm align"""

from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, flag, value
from profhmm.cli.progress import progress_bar


@click.command()
@argument("profile", "PROFILE", "An HMM file with one profile.")
@argument("sequences", "SEQUENCES", "FASTA.")
@options.output
@value(
    "--outformat",
    "FORMAT",
    "stockholm, afa, a2m, a3m or clustal. [default: by suffix, or stockholm]",
)
@flag("--trim", "Leave out the residues before and after the domain.")
@flag("--viterbi", "Take the likeliest path, not the most accurate one.")
@options.cpu
def align(**given: Any) -> None:
    """Align sequences to a profile."""
    from profhmm.api.align import laid_out

    with progress_bar("aligning") as progress:
        laid_out(**given, progress=progress)
