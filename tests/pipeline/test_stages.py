import io
from pathlib import Path

import pytest

from profhmm import InputError
from profhmm.api.inputs.alignments import alignments_of
from profhmm.formats.genes.annotation import PlacedDomain, read_passages, write_domains
from profhmm.pipeline import members
from profhmm.pipeline.families import make_profiles, split_library
from profhmm.pipeline.records import Domain, Family, Status, read_records, write_records

FAMILIES = Path(__file__).parents[2] / "data/families"


@pytest.mark.parametrize(
    ("strand", "phases", "places"),
    [("+", (1, 0), [(105, 110), (201, 206)]), ("-", (0, 1), [(105, 110), (201, 206)])],
)
def test_a_domain_across_an_intron(strand, phases, places):
    rows = [
        f"c%201\tx\tCDS\t{start}\t{start + 9}\t.\t{strand}\t{phase}\tID=g;Parent=g.mRNA\n"
        for start, phase in zip((101, 201), phases, strict=True)
    ]
    (passage,) = read_passages(rows)
    write_domains(out := io.StringIO(), passage.gene, [PlacedDomain(2, 5, 9.0, {"Name": "a;b"})])
    assert out.getvalue() == "".join(
        f"c%201\tprofhmm\tCDS_region\t{start}\t{end}\t9.0\t{strand}\t.\t"
        "ID=g.domain1;Parent=g.mRNA;Name=a%3Bb;residues=2-5\n"
        for start, end in places
    )


def test_a_repeated_family_gets_a_name_of_its_own(tmp_path, caplog):
    make_profiles([FAMILIES / "globins4.sto"] * 2, tmp_path / "two.hmm", tmp_path / "curves", 1)
    shards = [tmp_path / f"{n}.hmm" for n in range(3)]
    split_library([tmp_path / "two.hmm"], shards, tmp_path / "index")
    assert [f.name for f in read_records(tmp_path / "index", Family)] == ["globins4", "globins4.2"]
    assert shards[1].read_text() == shards[0].read_text().replace("globins4", "globins4.2")
    assert shards[2].read_text() == "" and "here it is named globins4.2" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [(">a\nMK-VLE\n>b\nMKV\n", "3 columns where a has 6"), (f">a\n{'ACGT' * 9}\n", "it is DNA")],
)
def test_a_broken_alignment_is_not_trained_on(tmp_path, text, message):
    (tmp_path / "family.fa").write_text(text)
    with pytest.raises(InputError, match=message):
        make_profiles([tmp_path / "family.fa"], tmp_path / "out", tmp_path / "curves", 1)


@pytest.mark.parametrize(("most", "suffix"), [(100, "sto"), (10, "a3m")])
def test_members_that_wait_on_disk(tmp_path, monkeypatch, most, suffix):
    monkeypatch.setattr(members, "_HELD_MEMBERS", 2)
    monkeypatch.setattr(members, "_MOST_PADDED_RESIDUES", most)
    write_records(tmp_path / ".status.jsonl", [Status("s", "", "proteins", 3, [])])
    found = [(1, "MKVL", "9999"), (2, "KaV", "999"), (1, "M-V", "9.9")]
    write_records(
        tmp_path / "s/domains.jsonl",
        [
            Domain("s", n, 1, 3, "../f", 1, "", f"p{n}", 9, node, 4, 9.0, 0.1, "GA", "", *aligned)
            for n, (node, *aligned) in enumerate(found)
        ],
    )
    write_records(tmp_path / "index", [Family("../f", "", "", 4, "0.hmm")])
    members.align_members([tmp_path], tmp_path / "index", tmp_path / "out")
    (alignment,) = alignments_of(tmp_path / f"out/%2E.%2Ff.{suffix}")
    assert alignment.names == ["s|p0/1-3", "s|p1/1-3", "s|p2/1-3"]
    assert [alignment.row(n) for n in range(3)] == ["MK.VL", "-KaV-", "M-.V-"]
