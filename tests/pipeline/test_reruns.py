import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from profhmm.native.cache import cache_folder

ROOT = Path(__file__).parents[2]
LIBRARY, SAMPLES = ROOT / "data/families/pfam.hmm.xz", ROOT / "data/samples"


def command(out, *inputs):
    return [sys.executable, "-m", "profhmm", "run", *inputs, "--families", LIBRARY, "-o", out]


def start_until_searching(arguments, out):
    process = subprocess.Popen(arguments, start_new_session=True, stderr=subprocess.DEVNULL)
    while not (out / "profhmm_work/logs/search").exists():
        assert process.poll() is None
        time.sleep(0.02)
    return process


def test_a_killed_run_resumes_and_a_new_sample_disturbs_no_other(tmp_path):
    out, twin = tmp_path / "out", shutil.copy(SAMPLES / "lambda.fna.gz", tmp_path / "twin.fna.gz")
    with start_until_searching(command(out, SAMPLES / "lambda.fna.gz"), out) as process:
        os.killpg(process.pid, signal.SIGKILL)
    assert not (out / "lambda/hits.tsv").exists()
    subprocess.run(command(out, SAMPLES / "lambda.fna.gz"), check=True)

    def kept():
        patterns = "lambda/*", "profhmm_work/first/hits/*/*", "profhmm_work/first/shards/*"
        return {(file, file.stat().st_mtime_ns) for p in patterns for file in out.glob(p)}

    before = kept()
    subprocess.run(command(out, twin, SAMPLES / "lambda.fna.gz"), check=True)
    assert before < kept() and len(kept()) == len(before) + 1
    for name in ("hits.tsv", "annotation.gff", "proteins.faa"):
        assert (out / "lambda" / name).read_bytes() == (out / "twin" / name).read_bytes()
    assert "\nHTH_3\t1\t1\n" in (out / "family_counts.tsv").read_text()


def test_a_run_needs_no_writable_cache_folder(tmp_path):
    nowhere = {"XDG_CACHE_HOME": "/dev/null/cache", "PROFHMM_CACHE": str(cache_folder())}
    subprocess.run(
        command(tmp_path, SAMPLES / "uniprot.faa.gz"), env=os.environ | nowhere, check=True
    )
    assert "Response_reg" in (tmp_path / "uniprot/hits.tsv").read_text()


def test_sigterm_ends_the_jobs_too(tmp_path):
    with start_until_searching(command(tmp_path, SAMPLES / "uniprot.faa.gz"), tmp_path) as process:
        family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM and not (tmp_path / "report.html").exists()
    _, alive = psutil.wait_procs(family, timeout=0.5)
    assert all(job.status() == psutil.STATUS_ZOMBIE for job in alive)


@pytest.mark.parametrize("flag", ["--lint", "--dry-run"])
def test_the_example_config(tmp_path, flag):
    snakemake = [sys.executable, "-m", "snakemake", flag, "--snakefile", ROOT / "Snakefile"]
    (tmp_path / "data").symlink_to(ROOT / "data")
    config = ["--configfile", ROOT / "workflows/config.yaml"]
    subprocess.run([*snakemake, *config], cwd=tmp_path, check=True, capture_output=True)
