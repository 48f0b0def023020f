from dataclasses import dataclass

import pytest
from hypothesis import settings

from profhmm.cli.main import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100)
settings.register_profile("long", deadline=None, max_examples=20_000)
settings.load_profile("quick")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run the command line in this process."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        lines = [line for line in err.splitlines(True) if "compiling kernels" not in line]
        return Outcome(status, out, "".join(lines))

    return run
