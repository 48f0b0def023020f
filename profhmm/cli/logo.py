"""profhmm logo"""

from typing import Annotated

from typer import Argument, Option

from profhmm.cli.options import Output


def logo(
    profiles: Annotated[str, Argument(metavar="PROFILES", help="A profile, or a library.")],
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="The name or accession, in a library.")
    ] = None,
    output: Output = "-",
    format: Annotated[
        str | None, Option(metavar="svg|png", help="[default: the output's suffix, or svg]")
    ] = None,
    first: Annotated[int, Option("--from", metavar="N", help="The first node to draw.")] = 1,
    last: Annotated[int | None, Option("--to", metavar="N", help="The last node to draw.")] = None,
) -> None:
    """Draw a profile's sequence logo."""
    from profhmm.api.logo import logo

    logo(profiles, name, output=output, format=format, first=first, last=last)
