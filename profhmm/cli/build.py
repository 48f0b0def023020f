"""profhmm build"""

from typing import Annotated

from typer import Argument, Option

from profhmm.cli.options import Cpu, Output, progress_bar
from profhmm.core.errors import OptionError

Amino = Annotated[bool, Option("--amino", help="The input is protein.")]
Dna = Annotated[bool, Option("--dna", help="The input is DNA.")]
Rna = Annotated[bool, Option("--rna", help="The input is RNA.")]


def chosen_alphabet(amino: bool, dna: bool, rna: bool) -> str | None:
    if amino + dna + rna > 1:
        raise OptionError("give only one of --amino, --dna and --rna")
    return "amino" if amino else "dna" if dna else "rna" if rna else None


def build(
    alignments: Annotated[
        list[str],
        Argument(
            metavar="ALIGNMENT...",
            help="Stockholm, aligned FASTA, A2M, A3M, Clustal, PHYLIP, MSF, SELEX or PSI-BLAST.",
        ),
    ],
    output: Output = "-",
    name: Annotated[
        str | None,
        Option("-n", "--name", metavar="NAME", help="[default: the alignment's, or its file's]"),
    ] = None,
    amino: Amino = False,
    dna: Dna = False,
    rna: Rna = False,
    informat: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="stockholm, afa, a2m, a3m, clustal, phylip, msf, selex or psiblast. "
            "[default: by content]",
        ),
    ] = None,
    hand: Annotated[
        bool, Option("--hand", help="Take the match columns from RF annotation or A2M case.")
    ] = False,
    symfrac: Annotated[
        float, Option(metavar="X", help="A match column has at least this share of residues.")
    ] = 0.5,
    fragthresh: Annotated[
        float, Option(metavar="X", help="A row that fills at most this share is a fragment.")
    ] = 0.5,
    wnone: Annotated[bool, Option("--wnone", help="Give all rows the same weight.")] = False,
    enone: Annotated[bool, Option("--enone", help="Do no entropy weighting.")] = False,
    eset: Annotated[
        float | None, Option(metavar="X", help="Set the effective number of sequences.")
    ] = None,
    ere: Annotated[
        float | None,
        Option(metavar="X", help="Aim at X bits per node. [default: 0.59; 0.62 for nucleotides]"),
    ] = None,
    esigma: Annotated[
        float, Option(metavar="X", help="Aim at X bits or more in the whole profile.")
    ] = 45.0,
    cpu: Cpu = None,
) -> None:
    """Build a profile from each alignment."""
    from profhmm.api.build import built_profiles
    from profhmm.profile.build import BuildSettings

    with progress_bar("building") as progress:
        for _ in built_profiles(
            tuple(alignments),
            output,
            BuildSettings(hand, symfrac, fragthresh, wnone, enone, eset, ere, esigma),
            name=name,
            alphabet=chosen_alphabet(amino, dna, rna),
            informat=informat,
            cpu=cpu,
            progress=progress,
        ):
            pass
