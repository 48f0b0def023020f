import csv
import gzip
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

DATA = Path(__file__).parents[2] / "data"
MARKUP = "<img/src=x/onerror=document.title='run'></script>;a=b,&amp;"


@pytest.fixture(scope="session")
def table():
    def read(path):
        with Path(path).open(newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    return read


@pytest.fixture(scope="session")
def awkward_run(tmp_path_factory):
    """One run on three shards, with awkward paths and names, and with broken and empty samples."""
    root = tmp_path_factory.mktemp("run") / 'it\'s a "$HOME" `x`'
    inputs = root / "in put"
    inputs.mkdir(parents=True)
    genome = gzip.decompress((DATA / "samples/ecoli_part.fna.gz").read_bytes()).decode()
    (inputs / "bin.1.fa.gz").write_bytes(gzip.compress(f">{MARKUP} {genome[1:]}".encode()))
    shutil.copy(DATA / "samples/uniprot.faa.gz", inputs / '-some $one\'s "proteins".fna')
    (inputs / "no_genes.fna").write_text(">short\nACGTACGTTAGTAGTAATGATGATAGTAA\n")
    (inputs / "no_hits.faa").write_text(">one\nMKVLEEQIFPW\n")
    (inputs / "empty.fa").write_text("")
    (inputs / "cut.fa.gz").write_bytes((DATA / "samples/lambda.fna.gz").read_bytes()[:5000])
    (root / "ko list").write_text(
        "knum\tthreshold\tscore_type\nPkinase\t150\tfull\nPF00041\t40\tdomain\nHTH_1\t-\t-\n"
    )
    out = root / "out put"
    options = ["--families", DATA / "families", "--thresholds", root / "ko list", "--refine"]
    command = [sys.executable, "-m", "profhmm", "run", inputs, *options, "--shards", "3", "-o", out]
    done = subprocess.run(command, capture_output=True, text=True)
    return SimpleNamespace(
        root=root,
        inputs=inputs,
        out=out,
        status=done.returncode,
        err=done.stderr,
        genome=out / "bin.1",
        proteome=out / '-some $one\'s "proteins"',
        markup=MARKUP,
    )
