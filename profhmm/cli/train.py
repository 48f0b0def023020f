"""profhmm train"""

from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, flag, value
from profhmm.cli.progress import progress_bar


@click.command()
@argument("sequences", "SEQUENCES", "FASTA, one family, unaligned.")
@options.output
@value("--init", "PROFILE", "Refine this profile. [default: learn anew]")
@value("--alignment", "FILE", "Write the multiple alignment here.")
@value("--outformat", "FORMAT", "Of the alignment, as for align. [default: by suffix, or afa]")
@value("--history", "FILE", "Write a table of each iteration's likelihood.")
@value("-n --name", "NAME", "[default: that of --init, or of the file]")
@options.alphabet_flags
@flag("--keep-length", "Neither add nodes to --init nor remove any.")
@value("--max-iterations", "N", "Iterations of the last round, at most.", int, default=20)
@value(
    "--tolerance", "X", "Stop at a gain below X nats per sequence and node.", float, default=3e-4
)
@options.ere
@value("--seed", "N", "Picks the samples of a large family.", int, default=42)
@options.cpu
def train(amino: bool, dna: bool, rna: bool, **given: Any) -> None:
    """Train a profile on unaligned sequences."""
    from profhmm.api.train import train

    alphabet = options.chosen_alphabet(amino, dna, rna)
    with progress_bar("training") as progress:
        train(**given, alphabet=alphabet, progress=progress)
