"""profhmm list, extract and sample"""

from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, value

_library = argument("library", "PROFILES", "A HMMER3 profile file.")


@click.command("list")
@_library
@options.output
def list_profiles(library: str, output: str) -> None:
    """List the profiles of a library as a table."""
    from profhmm.api.libraries import list_profiles

    list_profiles(library, output=output)


@click.command()
@_library
@argument("names", "[NAME...]", "Names or accessions.", nargs=-1)
@value("-f names_file", "FILE", "More of them, one to a line.")
@options.output
def extract(library: str, names: tuple[str, ...], **given: Any) -> None:
    """Copy some profiles out of a library."""
    from profhmm.api.libraries import extract

    extract(library, *names, **given)


@click.command()
@_library
@value("-N count", "N", "Sequences from each profile.", int, default=1)
@value("--seed", "N", "The same seed gives the same sequences.", int, default=0)
@options.output
def sample(library: str, count: int, seed: int, output: str) -> None:
    """Write random sequences from each profile."""
    from profhmm.api.libraries import sampled_runs

    for _ in sampled_runs(library, count, seed, output):
        pass
