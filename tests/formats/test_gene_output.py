"""The text that kernels write, against the same genes as Python objects."""

import pickle
from urllib.parse import quote

import pytest

import profhmm
from profhmm.api.inputs.genomes import genome_parts
from tests.helpers import DATA

NAMES = ["plain", 'a;b=%,"', "é|1", "x" * 2000]


@pytest.fixture(scope="module", params=[None, "drosophila"])
def run(request, tmp_path_factory):
    """Cut genes on both strands, circles, an empty contig, and names that need escaping."""
    folder, model = tmp_path_factory.mktemp("genes"), request.param
    parts = genome_parts(DATA / ("genes/fly_loci.gb.gz" if model else "samples/lambda.fna.gz"))
    dna = b"".join(part.contigs.block.letters.tobytes() for part in parts).decode()
    text = ">empty\n" + "".join(
        f">{NAMES[n % 4]}{n}\t{'circular=true' * (n % 3 == 0)}\n{dna[1500 * n :][:4000]}\n"
        for n in range(28)
    )
    (folder / "in").write_text(text, encoding="utf-8")
    outputs = {name: folder / name for name in ("output", "proteins", "nucleotides")}
    options = {"model": model, "meta": not model}
    profhmm.find_genes(folder / "in", output=folder / "gtf", output_format="gtf", **options)
    genes = profhmm.find_genes(folder / "in", **outputs, **options)
    assert {(gene.strand, gene.has_start) for gene in genes} >= {(1, 0), (-1, 0), (1, 1), (-1, 1)}
    assert any(len(gene.exons) > 1 if model else gene.end > len(gene.contig) for gene in genes)
    return genes, lambda name: (folder / name).read_text(encoding="utf-8")


def escaped_id(gene):
    return "".join(quote(letter) if letter in ';=%,"' else letter for letter in gene.id)


def attributes(gene):
    fields = {
        "partial": "{:d}{:d}".format(*gene.partial),
        **gene.notes,
        "transl_table": gene.contig.genetic_code,
        "posterior": f"{gene.posterior:.3f}",
        "start_posterior": f"{gene.start_posterior:.3f}",
    }
    return ";".join(f"{key}={value}" for key, value in fields.items())


def rows(text, kind):
    return [row for line in text.splitlines() if (row := line.split("\t"))[2:3] == [kind]]


def test_fasta(run):
    genes, read = run
    for name in "proteins", "nucleotides":
        expected = []
        for gene in genes:
            letters = gene.protein + "*" * gene.has_stop if name == "proteins" else gene.dna
            place = f"{gene.start} # {gene.end} # {gene.strand}"
            expected.append(f">{gene.id} # {place} # ID={escaped_id(gene)};{attributes(gene)}")
            expected += [letters[at : at + 60] for at in range(0, len(letters), 60)]
        assert read(name).splitlines() == expected


def test_gff3(run):
    genes, read = run
    expected = []
    for gene in genes:
        name, strand = escaped_id(gene), "+" if gene.strand > 0 else "-"
        rest = f"Parent={name}.mRNA" if gene.contig.has_introns else attributes(gene)
        for exon, phase in zip(gene.exons, gene.exon_phases, strict=True):
            place = f"{exon.start}\t{exon.end}\t{exon.posterior:.3f}\t{strand}\t{phase}"
            seqid = quote(gene.contig.name, safe="|")
            expected.append(f"{seqid}\tprofhmm\tCDS\t{place}\tID={name};{rest}".split("\t"))
    assert rows(read("output"), "CDS") == expected
    assert [row[8] for row in rows(read("output"), "mRNA")] == [
        f"ID={escaped_id(gene)}.mRNA;Parent={escaped_id(gene)}.gene;{attributes(gene)}"
        for gene in genes
        if gene.contig.has_introns
    ]


def test_gtf_splits_the_stop_codon_from_the_cds(run):
    genes, read = run
    for gene in genes:
        places = [at for start, end, _ in gene.exons for at in range(start, end + 1)][
            :: gene.strand
        ]
        stop = len(places) - 3 * gene.has_stop
        expected = {
            "exon": places,
            "CDS": places[:stop],
            "start_codon": places[: 3 * gene.has_start],
            "stop_codon": places[stop:],
        }
        for kind, covered in expected.items():
            own = [row for row in rows(read("gtf"), kind) if f'"{escaped_id(gene)}"' in row[8]]
            spans = [range(int(row[3]), int(row[4]) + 1) for row in own]
            assert [at for span in spans for at in span] == sorted(covered)
            for row, span in zip(own, spans, strict=True):
                first = places.index(span[:: gene.strand][0])
                assert row[7] == ("." if kind == "exon" else str((gene.phase - first) % 3))


def test_a_result_can_pass_between_processes():
    genes = profhmm.find_genes(DATA / "samples/lambda.fna.gz", meta=True)
    copy = pickle.loads(pickle.dumps(genes))
    assert copy == genes and [gene.protein for gene in copy] == [gene.protein for gene in genes]
