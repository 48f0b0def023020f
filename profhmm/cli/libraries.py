"""profhmm list, extract and sample"""

from typing import Annotated

from typer import Argument, Option

from profhmm.cli.options import Output

Profiles = Annotated[str, Argument(metavar="PROFILES", help="A HMMER3 profile file.")]


def list_profiles(library: Profiles, output: Output = "-") -> None:
    """List the profiles of a library as a table."""
    from profhmm.api.libraries import list_profiles

    list_profiles(library, output=output)


def extract(
    library: Profiles,
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME...]", help="Names or accessions.")
    ] = None,
    names_file: Annotated[
        str | None, Option("-f", metavar="FILE", help="More of them, one to a line.")
    ] = None,
    output: Output = "-",
) -> None:
    """Copy some profiles out of a library."""
    from profhmm.api.libraries import extract

    extract(library, *names or (), names_file=names_file, output=output)


def sample(
    profiles: Profiles,
    count: Annotated[int, Option("-N", metavar="N", help="Sequences from each profile.")] = 1,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same sequences.")] = 0,
    output: Output = "-",
) -> None:
    """Write random sequences from each profile."""
    from profhmm.api.libraries import sampled_records

    for _ in sampled_records(profiles, count, seed, output):
        pass
