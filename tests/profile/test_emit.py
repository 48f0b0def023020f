from pathlib import Path

import numpy as np
import pytest
from Bio import SeqIO

import profhmm
from profhmm.profile import emit

GLOBINS = Path(__file__).parents[2] / "data/families/globins4.sto"


def test_runs_change_nothing_and_the_file_holds_the_records(tmp_path, monkeypatch):
    (profile,) = profhmm.build(GLOBINS)
    records = profhmm.sample(profile, 200, seed=3)
    monkeypatch.setattr(emit, "_DRAWS_PER_RUN", 1)
    assert profhmm.sample(profile, 200, seed=3, output=tmp_path / "out.fa") == records
    with (tmp_path / "out.fa").open() as file:
        assert [(record.id, record.seq) for record in SeqIO.parse(file, "fasta")] == records


def test_residues_come_as_often_as_the_profile_says():
    (profile,) = profhmm.build(GLOBINS)
    letters = "".join(sequence for _, sequence in profhmm.sample(profile, 2000))
    counts = np.array([letters.count(residue) for residue in profile.alphabet.residues])
    assert counts / counts.sum() == pytest.approx(profile.composition, abs=0.002)
