"""The kinds of option, and the options that several commands share.

An option takes the name of the library's parameter, so that a command only passes it on.
"""

from typing import Any

import click

from profhmm.core.errors import OptionError


def argument(name: str, metavar: str, help: str, **settings: Any) -> Any:
    return click.argument(name, metavar=metavar, help=help, **settings)


def flag(spellings: str, help: str, **settings: Any) -> Any:
    """`spellings` are parted by spaces; one without a dash names the parameter."""
    return click.option(*spellings.split(), is_flag=True, help=help, **settings)


def off_switch(spellings: str, help: str) -> Any:
    """A flag that makes its parameter False."""
    return flag(spellings, help, flag_value=False, default=True)


def value(spellings: str, metavar: str, help: str, type: type = str, **settings: Any) -> Any:
    shown = "default" in settings
    return click.option(
        *spellings.split(), metavar=metavar, help=help, type=type, show_default=shown, **settings
    )


cpu = value("--cpu", "N", "Threads in all. [default: the CPUs available]", int)
output = value("-o --output", "FILE", "Where results go; - is standard output.", default="-")
ere = value("--ere", "X", "Aim at X bits per node. [default: 0.59; 0.62 for nucleotides]", float)
ignore_case = off_switch(
    "--ignore-case soft_masking", "With introns, do not take lower case for masked repeats."
)


def alphabet_flags(command: Any) -> Any:
    for name, kind in (("rna", "RNA"), ("dna", "DNA"), ("amino", "protein")):
        command = flag(f"--{name}", f"The input is {kind}.")(command)
    return command


def chosen_alphabet(amino: bool, dna: bool, rna: bool) -> str | None:
    if amino + dna + rna > 1:
        raise OptionError("give only one of --amino, --dna and --rna")
    return "amino" if amino else "dna" if dna else "rna" if rna else None
