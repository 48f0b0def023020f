import gzip
import re

import pytest
from Bio import SeqIO
from Bio.Seq import Seq

import profhmm
from tests.helpers import DATA, PFAM, as_records, noise, save_fasta


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("search")


@pytest.fixture(scope="session")
def genome():
    with gzip.open(DATA / "samples/ecoli_part.fna.gz", "rt") as file:
        return str(SeqIO.read(file, "fasta").seq)


@pytest.fixture(scope="session")
def library(folder):
    built = profhmm.build(DATA / "families/fn3.sto", DATA / "families/Pkinase.sto")
    profhmm.write_profiles([*profhmm.read_profiles(PFAM), *built], folder / "library.hmm")
    return folder / "library.hmm"


@pytest.fixture(scope="session")
def fn3(library):
    return profhmm.extract(library, "fn3")[0]


@pytest.fixture(scope="session")
def proteins(folder, genome, fn3):
    """Real proteins, the long ORFs of real DNA, and tandem repeats that need splitting."""
    with gzip.open(DATA / "samples/uniprot.faa.gz", "rt") as file:
        real = list(SeqIO.parse(file, "fasta"))
    strands = Seq(genome), Seq(genome).reverse_complement()
    frames = "*".join(str(s[f : f + 399_996].translate()) for s in strands for f in range(3))
    copies = [sequence for _, sequence in profhmm.sample(fn3, 60)]
    repeats = [noise(30, n) + "".join(copies[n : n + 6]) + "Q" * n for n in range(0, 60, 6)]
    made = as_records(*re.findall(r"M[A-Z]{200,}", frames), *repeats)
    return save_fasta(folder / "proteins.faa", real + made)
