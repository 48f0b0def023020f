"""What is in a library of profiles: list them, extract some, or sample sequences from them."""

import os
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from profhmm.core.errors import InputError, OptionError
from profhmm.core.messages import listed
from profhmm.formats.fasta_writer import fasta_text
from profhmm.formats.files import FilePath, InputFile, check_distinct, open_output, open_outputs
from profhmm.formats.names import profile_keys
from profhmm.formats.profiles import reader
from profhmm.formats.profiles.table import PROFILE_HEADER, profile_row
from profhmm.formats.profiles.writer import write_profile
from profhmm.profile.emit import emit
from profhmm.profile.model import Profile


def read_profiles(path: FilePath) -> Iterator[Profile]:
    """Stream the profiles of a HMMER3 file."""
    with InputFile(path) as file:
        yield from reader.read_profiles(file)


def write_profiles(profiles: Profile | Iterable[Profile], output: FilePath) -> None:
    """Save profiles as HMMER3/f text."""
    with open_output(output) as out:
        for profile in [profiles] if isinstance(profiles, Profile) else profiles:
            write_profile(out, profile)


def list_profiles(library: FilePath, *, output: FilePath = "-") -> None:
    """Write a table with a row for each profile."""
    check_distinct([output], [library])
    with open_output(output) as out:
        rows = [profile_row(profile) for profile in read_profiles(library)]
        out.writelines([PROFILE_HEADER, *rows])


def _names_in(path: FilePath) -> list[str]:
    with InputFile(path) as file:
        lines = (line.split() for line in file.text().splitlines())
        return [words[0] for words in lines if words and not words[0].startswith("#")]


def extract(
    library: FilePath,
    *names: str | Iterable[str],
    names_file: FilePath | None = None,
    output: FilePath | None = None,
) -> list[Profile]:
    """The profiles with these names or accessions, in the order asked for.

    An accession may leave out its version. `output` gets their text unchanged.
    """
    check_distinct([output], [library, names_file])
    lists = [[name] if isinstance(name, str) else name for name in names]
    lists += [_names_in(names_file)] if names_file else []
    found: dict[str, list[tuple[Profile, bytes]]] = {name: [] for part in lists for name in part}
    if not found:
        raise OptionError("no profile was named; give names, or a file of them with -f")
    with open_outputs(output) as (out,), InputFile(library) as file:
        for profile, text in reader.raw_profiles(file):
            for key in found.keys() & profile_keys(profile.name, profile.accession):
                found[key].append((profile, text))
        if missing := [name for name, profiles in found.items() if not profiles]:
            raise InputError(
                f"{file.name}: no profile has the name or accession "
                f"{listed(missing, conjunction='or')}; `profhmm list` shows those that it has"
            )
        texts = dict(pair for pairs in found.values() for pair in pairs)
        if out:
            out.buffer.writelines(text.rstrip() + b"\n" for text in texts.values())
    return list(texts)


def sampled_runs(
    profiles: FilePath | Profile | Iterable[Profile], count: int, seed: int, output: FilePath | None
) -> Iterator[tuple[list[str], np.ndarray, np.ndarray]]:
    """`sample` as a stream of names, the letters of their sequences, and the bounds of each."""
    if count < 1 or seed < 0:
        raise OptionError(f"count is {count} and seed {seed}; expected count >= 1 and seed >= 0")
    if isinstance(profiles, str | os.PathLike):
        check_distinct([output], [profiles])
        profiles = read_profiles(profiles)
    random = np.random.default_rng(seed)
    with open_outputs(output) as (out,):
        for profile in [profiles] if isinstance(profiles, Profile) else profiles:
            prefix, first = f"{profile.name}-sample", 1
            for letters, starts in emit(profile, count, random):
                names = [f"{prefix}{number}" for number in range(first, first + starts.size - 1)]
                first += len(names)
                if out:
                    out.buffer.write(fasta_text(names, letters, starts))
                yield names, letters, starts


def sample(
    profiles: FilePath | Profile | Iterable[Profile],
    count: int = 1,
    *,
    seed: int = 0,
    output: FilePath | None = None,
) -> list[tuple[str, str]]:
    """`count` random (name, sequence) pairs from each profile, also saved as FASTA to `output`."""
    records: list[tuple[str, str]] = []
    for names, letters, starts in sampled_runs(profiles, count, seed, output):
        text = letters.tobytes().decode()
        sequences = [text[first:end] for first, end in pairwise(starts.tolist())]
        records += zip(names, sequences, strict=True)
    return records
