"""profhmm build"""

from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, flag, value
from profhmm.cli.progress import progress_bar


@click.command()
@argument(
    "sources",
    "ALIGNMENT...",
    "Stockholm, aligned FASTA, A2M, A3M, Clustal, PHYLIP, MSF, SELEX or PSI-BLAST.",
    nargs=-1,
    required=True,
)
@options.output
@value("-n --name", "NAME", "[default: the alignment's, or its file's]")
@options.alphabet_flags
@value(
    "--informat",
    "FORMAT",
    "stockholm, afa, a2m, a3m, clustal, phylip, msf, selex or psiblast. [default: by content]",
)
@flag("--hand", "Take the match columns from RF annotation or A2M case.")
@value("--symfrac", "X", "A match column has at least this share of residues.", float, default=0.5)
@value(
    "--fragthresh", "X", "A row that fills at most this share is a fragment.", float, default=0.5
)
@flag("--wnone", "Give all rows the same weight.")
@flag("--enone", "Do no entropy weighting.")
@value("--eset", "X", "Set the effective number of sequences.", float)
@options.ere
@value("--esigma", "X", "Aim at X bits or more in the whole profile.", float, default=45.0)
@options.cpu
def build(
    sources: tuple[str, ...],
    output: str,
    name: str | None,
    amino: bool,
    dna: bool,
    rna: bool,
    informat: str | None,
    cpu: int | None,
    **settings: Any,
) -> None:
    """Build a profile from each alignment."""
    from profhmm.api.build import built_profiles
    from profhmm.profile.build import BuildSettings

    with progress_bar("building") as progress:
        for _ in built_profiles(
            sources,
            output,
            BuildSettings(**settings),
            name=name,
            alphabet=options.chosen_alphabet(amino, dna, rna),
            informat=informat,
            cpu=cpu,
            progress=progress,
        ):
            pass
