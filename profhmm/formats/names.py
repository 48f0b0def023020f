"""The names that files and profiles go by."""

from pathlib import PurePath

from profhmm.formats.files import COMPRESSION_SUFFIXES, FilePath

_SEQUENCE_SUFFIXES = "fa fas fasta fna faa ffn fsa fst mfa pep aa seq contigs txt"
_ALIGNMENT_SUFFIXES = "sto stk sth stockholm afa a2m a3m aln ali clw msf phy phylip psi slx selex"
_SUFFIXES = {f".{suffix}" for suffix in f"{_SEQUENCE_SUFFIXES} {_ALIGNMENT_SUFFIXES}".split()}


def file_stem(path: FilePath) -> str:
    """The name less one compression suffix and one format suffix: `bin.1.fa.gz` is `bin.1`."""
    name = PurePath(path)
    for suffixes in ((*COMPRESSION_SUFFIXES, ".bgz"), _SUFFIXES):
        if name.suffix.lower() in suffixes:
            name = PurePath(name.stem)
    return name.name


def profile_keys(name: str, accession: str) -> list[str]:
    """What a user may call a profile: its name, its accession, or that without the version."""
    return [name, accession, accession.partition(".")[0]] if accession else [name]
