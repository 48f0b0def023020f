"""profhmm logo"""

from typing import Any

import click

from profhmm.cli import options
from profhmm.cli.options import argument, value


@click.command()
@argument("profile", "PROFILES", "A profile, or a library.")
@argument("name", "[NAME]", "The name or accession, in a library.", required=False)
@options.output
@value("--format", "svg|png", "[default: the output's suffix, or svg]")
@value("--from first", "N", "The first node to draw.", int, default=1)
@value("--to last", "N", "The last node to draw.", int)
def logo(**given: Any) -> None:
    """Draw a profile's sequence logo."""
    from profhmm.api.logo import logo

    logo(**given)
