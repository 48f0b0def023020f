"""Inputs that tests in several folders share."""

import random
from pathlib import Path

import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from profhmm.core.alphabets import AMINO
from profhmm.profile.model import Profile, background

ROOT = Path(__file__).parents[1]
DATA = ROOT / "data"
PFAM = DATA / "families/pfam.hmm.xz"
CORPUS = ROOT.parent / "shared/corpus"
needs_corpus = pytest.mark.skipif(
    not CORPUS.exists(), reason="the corpus is not beside the checkout"
)


def random_profile(length, seed, alphabet=AMINO, sharpness=0.3, weights=(6, 1, 1, 2, 2, 2, 2)):
    generator = np.random.default_rng(seed)
    parts = weights[:3], weights[3:5], weights[5:]
    transitions = np.hstack([generator.dirichlet(part, length + 1) for part in parts])
    transitions[[0, -1], 5:] = 1, 0
    transitions[-1, :3] = 1 - transitions[-1, 1], transitions[-1, 1], 0
    match = generator.dirichlet([sharpness] * alphabet.size, length + 1) * 0.9 + 0.1 / alphabet.size
    insert = np.tile(background(alphabet), (length + 1, 1))
    return Profile(f"random{seed}", alphabet, match, insert, transitions)


def noise(length, seed, alphabet=AMINO):
    return "".join(random.Random(seed).choices(alphabet.residues, background(alphabet), k=length))


def as_records(*sequences):
    return [SeqRecord(Seq(s), id=f"s{n}", description="") for n, s in enumerate(sequences)]


def save_fasta(path, records):
    path.write_text(
        "".join(f">{record.description or record.id}\n{record.seq}\n" for record in records)
    )
    return path
