"""What a search does beyond HMMER, and at the edges of its input."""

import json

import numpy as np
import pytest
from Bio import AlignIO, SearchIO, SeqIO
from Bio.Seq import Seq

import profhmm
from profhmm.api.inputs.queries import open_queries
from profhmm.api.inputs.sequences import sequence_blocks
from profhmm.core.alphabets import DNA
from profhmm.search import library as library_module
from profhmm.search import schedule
from profhmm.search.results import findings
from profhmm.search.settings import Settings
from tests.helpers import DATA, PFAM, as_records, noise, random_profile

TIDY = (200, 1, 1, 2, 2, 2, 2)


def read_records(path):
    with path.open() as file:
        return SeqIO.to_dict(SeqIO.parse(file, "fasta"))


def test_threads_slices_groups_and_batches_change_nothing(library, proteins, monkeypatch):
    expected = list(profhmm.search(library, proteins, cpu=1))
    monkeypatch.setattr(schedule, "_SLICE_RESIDUES", 7000)
    monkeypatch.setattr(schedule, "_BATCH_RESIDUES", 50_000)
    monkeypatch.setattr(library_module, "_PINNED_GROUPS", 2)
    monkeypatch.setattr(findings, "_RUN_HITS", 7)
    monkeypatch.setitem(open_queries.__wrapped__.__globals__, "GROUP_NODES", 300)
    with open_queries(profhmm.read_profiles(library)) as profiles:
        samples = [sequence_blocks(proteins, 20_000), [], sequence_blocks(proteins)]
        first, empty, second = schedule.search_samples(profiles, samples, Settings(), cpu=3)
    assert len(profiles.infos) > 4
    assert [hit for page in empty.pages() for hit in page.hits()] == []
    for outcome in (first, second):
        assert [hit for page in outcome.pages() for hit in page.hits()] == expected


def test_fast_keeps_nearly_all_hits_with_the_same_scores(library, proteins):
    full, fast = (
        list(profhmm.search(library, proteins, E=1e-6, domT=0, fast=f)) for f in (False, True)
    )
    scores = {(hit.profile.name, hit.target): hit.score for hit in full}
    assert all(scores[hit.profile.name, hit.target] == hit.score for hit in fast)
    assert len(fast) >= 0.95 * len(full) > 50


def test_loci_across_slices_are_found_once(monkeypatch):
    repeat = random_profile(150, 1, DNA, weights=TIDY)
    copies = [noise(n * 37, n, DNA) + s for n, (_, s) in enumerate(profhmm.sample(repeat, 30))]
    genome = as_records("".join(copies))
    whole = [hit.best_domain[4:8] for hit in profhmm.search(repeat, genome, E=1e-9)]
    monkeypatch.setattr(schedule, "_SLICE_RESIDUES", 1000)
    cut = [hit.best_domain[4:8] for hit in profhmm.search(repeat, genome, E=1e-9)]
    assert len(whole) == 30
    np.testing.assert_allclose(
        sorted(cut, key=lambda d: d[2]), sorted(whole, key=lambda d: d[2]), atol=3
    )


def test_a_million_residues_get_the_fragments_envelope(fn3):
    fragment = noise(100, 1) + fn3.consensus + noise(100, 2)
    giant = noise(700_000, 3) + fragment + noise(300_000, 4)
    short, long = profhmm.search(fn3, as_records(fragment, giant), E=1e-9)
    a, b = short.best_domain, long.best_domain
    assert (b.env_from - 700_000, b.env_to - 700_000) == (a.env_from, a.env_to)
    assert a.score - b.score == pytest.approx(np.log2(len(giant) / len(fragment)), abs=1.5)


@pytest.mark.parametrize("linker", ["", "GSGSP"])
def test_two_thousand_copies(fn3, linker):
    (hit,) = profhmm.search(fn3, as_records((fn3.consensus + linker) * 2000))
    assert [d.hmm_to - d.hmm_from > 70 for d in hit.domains] == [True] * 2000


def test_one_node_and_twenty_thousand():
    tiny = random_profile(1, 1)
    tiny.match[1] = [0.981 if residue == "W" else 0.001 for residue in tiny.alphabet.residues]
    (hit,) = profhmm.search(tiny, as_records("EEEEWEEEE"), max=True)
    assert (hit.best_domain.hmm_from, hit.best_domain.hmm_to) == (1, 1)
    giant = random_profile(20_000, 2, weights=TIDY)
    (hit,) = profhmm.search(giant, as_records(noise(50, 1) + giant.consensus[5000:8000]))
    assert hit.best_domain[4:8] == pytest.approx((5001, 8000, 51, 3050), abs=4)


def test_odd_targets(fn3):
    whole = fn3.consensus.upper()
    odd = [
        whole,
        "",
        whole[:40] + "*" + whole[40:],
        whole[:30] + "BJOUXZ" + whole[36:],
        "Q" * 5000,
        "X" * 99,
    ]
    records = as_records(*odd) + as_records(whole)
    hits = list(profhmm.search([fn3, fn3], records, E=1e-3))
    assert sorted((hit.profile_index, hit.target_index) for hit in hits) == [
        (profile, target) for profile in (0, 1) for target in (0, 2, 3, 6)
    ]
    assert hits[0].score == hits[1].score > hits[2].score > 50


def test_protein_profiles_on_dna(genome):
    contigs = {"s0": Seq(genome[:200_001]), "s1": Seq(genome[200_001:] + "N" * 500 + "AC")}
    hits = list(
        profhmm.search(PFAM, as_records(*map(str, contigs.values())), cut_ga=True, alignments=True)
    )
    assert {(hit.target, hit.strand) for hit in hits} == {(t, s) for t in contigs for s in "+-"}
    for hit in hits:
        for domain in hit.domains:
            low, high = sorted((domain.ali_from, domain.ali_to))
            bases = contigs[hit.target][low - 1 : high]
            bases = bases if hit.strand == "+" else bases.reverse_complement()
            assert bases.translate() == domain.alignment.target.replace("-", "").upper()
            assert (domain.ali_from < domain.ali_to) == (hit.strand == "+")


@pytest.mark.parametrize("scan", [False, True])
def test_hmmers_layouts_show_each_orf_as_a_protein(genome, tmp_path, scan):
    text, table = tmp_path / "text", tmp_path / "table"
    options = {"output": text, "format": "hmmer", "tblout": table, "scan": scan, "cut_ga": True}
    hits = profhmm.search(PFAM, as_records(genome), **options)
    assert sum(map(len, SearchIO.parse(table, "hmmer3-tab"))) == len(hits)
    hsps = [hsp for query in SearchIO.parse(text, "hmmer3-text") for hsp in query.hsps]
    assert len(hsps) == sum(len(hit.domains) for hit in hits) > 20
    for hsp in hsps:
        row, (start, end) = (hsp.query, hsp.query_range) if scan else (hsp.hit, hsp.hit_range)
        first, last = map(int, row.id.split("/")[1].split("-"))
        orf = Seq(genome[min(first, last) - 1 : max(first, last)])
        protein = (orf if first < last else orf.reverse_complement()).translate()
        assert row.seq.replace("-", "").upper() == protein[start:end]


def test_a_primer_is_dna_when_the_targets_are_and_an_empty_query_is_skipped(genome):
    queries = as_records("", genome[500:519])
    (report,) = profhmm.search(queries, as_records(genome[:2000])).reports()
    best = report.hits[0]
    assert (report.name, best.orf, best.best_domain[6:8]) == ("s1", None, (501, 519))


def test_glocal_domains_span_the_profile():
    finger = random_profile(23, 3, sharpness=0.1, weights=TIDY)
    copies = "".join(noise(7, n) + "AAA" + finger.consensus[3:] for n in range(8))
    (hit,) = profhmm.search(
        finger, as_records(copies, noise(300, 1)), glocal=True, alignments=True, E=0.01
    )
    assert [domain.ali_to for domain in hit.domains] == list(range(30, 241, 30))
    assert {d.alignment.profile.replace(".", "") for d in hit.domains} == {finger.consensus}
    long = random_profile(200, 4, weights=TIDY)
    half = as_records(long.consensus[:100])
    (local,), (glocal,) = (profhmm.search(long, half, glocal=g) for g in (False, True))
    assert (local.best_domain.hmm_to, glocal.best_domain.hmm_to) == (100, 200)
    assert glocal.score < local.score - 30  # it pays for deleting the other half


def test_an_alignment_is_built_on_the_fly(fn3, proteins):
    expected = [hit.score for hit in profhmm.search(fn3, proteins)]
    for query in (DATA / "families/fn3.sto", AlignIO.read(DATA / "families/fn3.sto", "stockholm")):
        assert [h.score for h in profhmm.search(query, proteins)] == pytest.approx(
            expected, abs=0.3
        )


@pytest.mark.parametrize(
    ("rows", "lengths"),
    [
        (("MKVLEW", "MKaaVLEW", "MRILEW"), [6]),
        (("MKVLEW", "MKV-EW"), [6]),
        (("MKVLEW", "MKAAVLEW"), [6, 8]),
        (("mkvlew", "mkaavlew"), [6, 8]),
    ],
)
def test_a_fasta_query_is_one_alignment_if_it_has_gaps_or_inserts(tmp_path, rows, lengths):
    (tmp_path / "query").write_text("".join(f">s{n}\n{row}\n" for n, row in enumerate(rows)))
    reports = profhmm.search(tmp_path / "query", as_records("MKVLEW")).reports()
    assert [report.length for report in reports] == lengths


def test_best_max_hits_and_overlaps(library, proteins):
    everything = list(profhmm.search(library, proteins))
    best = {}
    for hit in sorted(everything, key=lambda hit: (not hit.domains, hit.evalue)):
        best.setdefault(hit.target, hit)
    assert {hit.target: hit for hit in profhmm.search(library, proteins, best=True)} == best
    tops = [hit for r in profhmm.search(library, proteins).reports() for hit in r.hits[:2]]
    assert list(profhmm.search(library, proteins, max_hits=2)) == tops
    whole = random_profile(100, 1, weights=TIDY)
    part = as_records(whole.consensus[20:60], whole.consensus)
    hits = profhmm.search(part, part[1:], resolve_overlaps=True)
    assert len(profhmm.search(part, part[1:])) == 2
    assert [hit.profile.name for hit in hits] == ["s1"]


@pytest.mark.parametrize(
    "options", [{}, {"scan": True}, {"alignments": False, "acc": True}, {"notextw": True}]
)
def test_the_text_report_holds_the_hits_of_the_tables(library, proteins, tmp_path, options):
    text, table = tmp_path / "text", tmp_path / "table"
    profhmm.search(library, proteins, output=text, format="hmmer", domtblout=table, **options)

    def domains(path, format):
        return [
            (hit.bitscore, hit.evalue, hsp.bitscore, hsp.env_start, hsp.hit_range)
            for query in SearchIO.parse(path, format)
            for hit in query
            for hsp in hit
        ]

    format = "hmmscan3-domtab" if options.get("scan") else "hmmsearch3-domtab"
    assert domains(text, "hmmer3-text") == domains(table, format) != []
    if not options:
        hsp = next(q for q in SearchIO.parse(text, "hmmer3-text") if q.id == "Pkinase")[0][0]
        sequence = read_records(proteins)[hsp.hit_id].seq
        assert hsp.hit.seq.replace("-", "").upper() == sequence[hsp.hit_start : hsp.hit_end]


def test_json_and_members(fn3, proteins, tmp_path):
    hits = list(
        profhmm.search(
            fn3, proteins, output=tmp_path / "j", format="json", members=tmp_path / "m.sto"
        )
    )
    lines = [json.loads(line) for line in (tmp_path / "j").read_text().splitlines()]
    assert [(x["target"], len(x["domains"])) for x in lines] == [
        (h.target, len(h.domains)) for h in hits
    ]
    sequences = read_records(proteins)
    profhmm.search(fn3, proteins, members=tmp_path / "m.a3m")
    rows = read_records(tmp_path / "m.a3m").values()
    assert len(rows) == len(AlignIO.read(tmp_path / "m.sto", "stockholm")) > 40
    for row in rows:
        name, span = row.id.rsplit("/", 1)
        first, last = map(int, span.split("-"))
        assert row.seq.replace("-", "").upper() == sequences[name].seq[first - 1 : last]
        assert sum(not letter.islower() for letter in row.seq) == fn3.length


def test_users_text_stays_text(fn3, tmp_path):
    (tmp_path / "in.fa").write_bytes(b'>=1+1 "a\tb\xff\n' + fn3.consensus.encode())
    profhmm.search(fn3, tmp_path / "in.fa", output=tmp_path / "out")
    header, row = (line.split("\t") for line in (tmp_path / "out").read_text().splitlines())
    row = dict(zip(header, row, strict=True))
    assert (row["target"], row["target_description"]) == ("'=1+1", '"""a b\ufffd"')
