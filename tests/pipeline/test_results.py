"""What one run writes. These tests share that run, so they stay on one worker."""

import gzip
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest
from Bio import AlignIO, SeqIO
from playwright.sync_api import expect, sync_playwright

import profhmm

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.xdist_group("awkward_run")


def proteins_of(folder):
    with (folder / "proteins.faa").open() as file:
        return SeqIO.to_dict(SeqIO.parse(file, "fasta"))


def test_broken_samples_are_named_and_the_others_finish(awkward_run, table):
    assert awkward_run.status == 1 and awkward_run.err.count("error:") == 1
    assert "sample cut failed" in awkward_run.err and "truncated or corrupt" in awkward_run.err
    assert "sample empty failed" in awkward_run.err and "no sequences" in awkward_run.err
    kinds = [row["kind"] for row in table(awkward_run.out / "samples.tsv")]
    assert kinds == ["proteins", "genome", "failed", "failed", "genome", "proteins"]
    assert not (awkward_run.out / "cut").exists()
    assert {row["cut"] for row in table(awkward_run.out / "family_counts.tsv")} == {"NA"}


def test_no_genes_and_no_hits_give_empty_tables(awkward_run):
    header = (awkward_run.genome / "hits.tsv").read_text().splitlines(True)[0]
    for sample in ("no_genes", "no_hits"):
        assert (awkward_run.out / sample / "hits.tsv").read_text() == header
    assert (awkward_run.out / "no_genes/proteins.faa").read_text() == ""
    assert (awkward_run.out / "no_genes/annotation.gff").read_text().startswith("##gff-version 3")


def test_rows_are_those_of_a_plain_search(awkward_run, table, tmp_path):
    library, proteins = ROOT / "data/families/pfam.hmm.xz", awkward_run.genome / "proteins.faa"
    profhmm.search(library, proteins, cut_ga=True, output=tmp_path / "plain.tsv")
    expected = table(tmp_path / "plain.tsv")
    rows = table(awkward_run.genome / "hits.tsv")
    displaced = table(awkward_run.genome / "overlapped.tsv")
    assert {row.pop("overlapped_by") for row in displaced} & {"Fer4", "Fer4_7"}
    ours = [row for row in rows + displaced if row["profile"] in {r["profile"] for r in expected}]
    assert len(expected) > 50 and sorted(map(str, ours)) == sorted(map(str, expected))


def test_each_hit_names_the_threshold_that_it_passed(awkward_run, table):
    rows = table(awkward_run.proteome / "hits.tsv") + table(awkward_run.genome / "hits.tsv")
    names = {row["profile"]: row["threshold"] for row in rows}
    assert (names["Pkinase"], names["fn3"]) == ("score>=150", "domain_score>=40")
    assert (names["HTH_1"], names["Aldedh"], names["ABC_ATPase"]) == ("GA", "E<=1e-05", "E<=1e-05")
    assert min(float(r["score"]) for r in rows if r["profile"] == "Pkinase") >= 150
    assert min(float(r["domain_score"]) for r in rows if r["profile"] == "fn3") >= 40
    refined = table(awkward_run.proteome / "refined_hits.tsv")
    assert {row["threshold"] for row in refined} == {"E<=1e-05"}
    best = [max(float(r["score"]) for r in t if r["profile"] == "fn3") for t in (rows, refined)]
    assert best[1] > best[0]


def test_counts_and_alignments_agree_with_the_hits(awkward_run, table):
    rows = table(awkward_run.genome / "hits.tsv")
    members = Counter(family for family, _ in {(row["profile"], row["target"]) for row in rows})
    counts = {r["family"]: int(r["bin.1"]) for r in table(awkward_run.out / "family_counts.tsv")}
    assert +Counter(counts) == members and counts["Pkinase"] == 0
    proteins = proteins_of(awkward_run.genome)
    aligned = AlignIO.read(awkward_run.out / "family_alignments/HTH_1.sto", "stockholm")
    assert [str(record.seq).upper().replace("-", "").replace(".", "") for record in aligned] == [
        str(proteins[row["target"]].seq[int(row["ali_from"]) - 1 : int(row["ali_to"])])
        for row in rows
        if row["profile"] == "HTH_1"
    ]


def test_domains_lie_on_the_bases_that_code_for_them(awkward_run, table):
    with gzip.open(awkward_run.inputs / "bin.1.fa.gz", "rt") as file:
        genome = SeqIO.read(file, "fasta").seq
    proteins = proteins_of(awkward_run.genome)
    lines = (awkward_run.genome / "annotation.gff").read_text().splitlines()
    features = [line.split("\t") for line in lines if "\tCDS_region\t" in line]
    assert {feature[6] for feature in features} == {"+", "-"}
    for feature, row in zip(features, table(awkward_run.genome / "hits.tsv"), strict=True):
        fields = dict(map(unquote, pair.split("=")) for pair in feature[8].split(";"))
        assert (fields["Parent"], fields["Name"]) == (row["target"], row["profile"])
        bases = genome[int(feature[3]) - 1 : int(feature[4])]
        coded = (bases if feature[6] == "+" else bases.reverse_complement()).translate()
        # A start codon reads as M, whichever it is.
        assert coded[1:] == proteins[row["target"]].seq[int(row["ali_from"]) : int(row["ali_to"])]


@pytest.mark.skipif(not shutil.which("gt"), reason="needs GenomeTools")
def test_gff_is_valid(awkward_run):
    gff = awkward_run.genome / "annotation.gff"
    subprocess.run(["gt", "gff3validator", "-typecheck", "so", gff], check=True)


def test_a_users_snakefile_on_one_shard_gives_the_same_bytes(awkward_run, tmp_path):
    (tmp_path / "Snakefile").write_text(
        "from profhmm.pipeline import SNAKEFILE\n"
        "module annotation:\n    snakefile: SNAKEFILE\n    config: config['profhmm']\n"
        "use rule * from annotation as profhmm_*\n"
        "rule mine:\n    input: rules.profhmm_all.input, hits='out/bin.1/hits.tsv'\n"
        "    output: 'mine.tsv'\n    shell: 'cp {input.hits} {output}'\n"
    )
    (tmp_path / "in").symlink_to(awkward_run.inputs)
    shutil.copy(awkward_run.root / "ko list", tmp_path / "table")
    config = f"{{inputs: in, families: {ROOT / 'data/families'}, thresholds: table, results: out}}"
    (tmp_path / "config.yaml").write_text(f"profhmm: {config}")
    command = [sys.executable, "-m", "snakemake", "mine", "-c1", "--configfile", "config.yaml"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "mine.tsv").read_bytes() == (awkward_run.genome / "hits.tsv").read_bytes()
    ours = tmp_path / "out"
    files = [*ours.glob("*/*.[tgs]??"), ours / "family_counts.tsv"]
    assert len(files) > 30
    for file in files:
        assert file.read_bytes() == (awkward_run.out / file.relative_to(ours)).read_bytes()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_report_in_a_browser(awkward_run, table):
    hits = table(awkward_run.genome / "hits.tsv") + table(awkward_run.proteome / "hits.tsv")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults, requests = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((awkward_run.out / "report.html").as_uri())
        expect(page.locator("#hit-pages")).to_contain_text(f"of {len(hits)}")
        expect(page.get_by_role("alert")).to_contain_text("2 of 6 samples failed")

        def column(number):
            return page.locator(f"#hit-table td:nth-child({number})").all_inner_texts()

        page.click("#hit-table th:text('bits')")
        page.click("#hit-table th:text('bits')")
        assert column(7) == sorted((r["domain_score"] for r in hits), key=float)[::-1][:15]

        page.fill("#hit-filter", "lysr family")
        assert set(column(3)) == {"HTH_1"} and column(2)[0].startswith(awkward_run.markup)
        expect(page.locator("#diagrams")).to_contain_text("LysR_substrate")
        page.click("#hit-table tbody tr")
        expect(page.locator("#map-gene")).to_contain_text(column(2)[0])
        expect(page.locator("#logo-family")).to_have_value("HTH_1")
        page.wait_for_function("() => document.getElementById('logo').naturalWidth > 900")

        def span():
            first, last = page.inner_text("#map-range").replace(",", "").split("\N{EN DASH}")
            return int(last) - int(first) + 1

        before = span()
        page.click("#zoom-in")
        assert span() == before // 2
        page.click("#zoom-all")
        assert span() == 400_000

        page.click("#heat td[title^='Aldedh in bin.1']")
        assert len(column(3)) == int(page.inner_text("#heat td[title^='Aldedh in bin.1']")) > 3
        page.select_option("#round", label="refined")
        page.select_option("#curve-family", label="Aldedh (refined)")
        assert page.locator("#curve circle").count() > 2

        assert page.title() == "profhmm report" and page.locator("img").count() == 1
        assert not faults and [url for url in requests if not url.startswith("data:")] == [page.url]
