"""One profile, and the sequences of its family, as callers give them."""

import os
from itertools import islice

import numpy as np

from profhmm.api.inputs.sequences import Sequences, read_sequences
from profhmm.core.alphabets import Alphabet, guess_alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.core.messages import log
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.files import FilePath, InputFile
from profhmm.formats.profiles.reader import read_profiles
from profhmm.profile.align import check_cells
from profhmm.profile.model import Profile


def one_profile(
    source: FilePath | Profile | list[Profile], remedy: str = "give a file with one"
) -> Profile:
    if isinstance(source, list) and len(source) == 1:  # as `build` gives it
        source = source[0]
    if isinstance(source, Profile):
        return source
    if not isinstance(source, str | os.PathLike):
        raise OptionError(f"expected a path or one Profile, got {type(source).__name__}")
    with InputFile(source) as file:
        first, *others = islice(read_profiles(file), 2)
    if others:
        raise InputError(
            f"{file.name}: it holds several profiles ({first.name}, {others[0].name}, ...); "
            f"{remedy}"
        )
    return first


def family_sequences(sequences: Sequences) -> SequenceBlock:
    """All the sequences, of which some have residues."""
    block = read_sequences(sequences)
    if block.letters.size == 0:
        raise InputError(f"{block.source}: there are no residues; give a FASTA file with sequences")
    return block


def residues_for(
    profile: Profile, block: SequenceBlock, stated: Alphabet | None = None
) -> np.ndarray:
    """The residue codes of sequences that are to be aligned to the profile."""
    found, wanted = stated or guess_alphabet(block.letters), profile.alphabet
    if found is None:
        log.info("%s: too short to tell its alphabet, so taken as %s", block.source, wanted)
    elif found.is_nucleic != wanted.is_nucleic:
        raise InputError(
            f"{block.source}: the sequences are {found} but profile {profile.name} is {wanted}; "
            f"give {wanted} sequences"
        )
    check_cells(block, profile.length)
    return block.encode(wanted)
