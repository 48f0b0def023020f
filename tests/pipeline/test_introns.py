import gzip
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from Bio import SeqIO

import profhmm

LOCI = Path(__file__).parents[2] / "data/genes/fly_loci.gb.gz"


@pytest.mark.filterwarnings("ignore::Bio.BiopythonParserWarning")
def test_named_trained_and_adapted_models_place_domains_across_introns(tmp_path, table):
    with gzip.open(LOCI, "rt") as file:
        loci = {record.id: record for record in SeqIO.parse(file, "genbank")}
    SeqIO.write(list(loci.values())[:10], tmp_path / "fly.fa", "fasta")
    genes = profhmm.find_genes(tmp_path / "fly.fa", model="drosophila")
    spliced = [gene for gene in genes if len(gene.exons) > 2 and len(gene.protein) < 1000]
    assert {gene.strand for gene in spliced} == {1, -1}
    families = (f"# STOCKHOLM 1.0\nrow {gene.protein}\n//\n" for gene in spliced)
    (tmp_path / "own.sto").write_text("".join(families))
    (tmp_path / "sheet.csv").write_text(
        "sample,path,model,training_sequences,reestimate\n"
        f"named,fly.fa,drosophila\nadapted,fly.fa,,{LOCI},yes\nbroken,fly.fa,,fly.fa,yes\n"
    )
    options = ["--samples", "sheet.csv", "--families", "own.sto", "-o", "out"]
    command = [sys.executable, "-m", "profhmm", "run", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "sample broken failed" in done.stderr
    assert "no CDS features to train on" in done.stderr and (tmp_path / "out/report.html").exists()

    for folder in tmp_path / "out/named", tmp_path / "out/adapted":
        with (folder / "proteins.faa").open() as file:
            proteins = SeqIO.to_dict(SeqIO.parse(file, "fasta"))
        domains = defaultdict(list)
        for line in (folder / "annotation.gff").read_text().splitlines():
            if "\tCDS_region\t" in line:
                contig, _, _, start, end, _, strand, _, attributes = line.split("\t")
                domains[attributes, strand].append(loci[contig].seq[int(start) - 1 : int(end)])
        assert max(map(len, domains.values())) > 2
        rows = table(folder / "hits.tsv")
        for ((attributes, strand), pieces), row in zip(domains.items(), rows, strict=True):
            assert f"Parent={row['target']}.mRNA;" in attributes
            bases = sum(pieces[1:], pieces[0])
            coded = (bases if strand == "+" else bases.reverse_complement()).translate()
            assert (
                coded == proteins[row["target"]].seq[int(row["ali_from"]) - 1 : int(row["ali_to"])]
            )
