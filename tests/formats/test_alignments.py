import gzip
import io
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from Bio import Align, AlignIO
from hypothesis import given
from hypothesis import strategies as st
from pyhmmer.easel import MSAFile

from profhmm import InputError
from profhmm.formats.alignments import (
    INPUT_FORMATS,
    OUTPUT_FORMATS,
    fasta,
    read_alignments,
    stockholm,
    write_alignment,
    writers,
)
from profhmm.formats.files import InputFile

CORPUS = Path(__file__).parents[3] / "shared/corpus/formats"
ROWS = [("one", "MKV-LAGIEW"), ("two", "MRVDLA-IEW"), ("three", "MKV-LSGLE-")]
CLEAN = {
    "stockholm": "# STOCKHOLM 1.0\n\none   MKV-L\ntwo   MRVDL\nthree MKV-L\n\n"
    "one   AGIEW\ntwo   A-IEW\nthree SGLE-\n//\n",
    "afa": ">one\nMKV-L\nAGIEW\n>two\nMRVDLA-IEW\n>three\nMKV-LSGLE-\n",
    "a2m": ">one\nMKV.LAGIEW\n>two\nMRVdLA-IEW\n>three\nMKV.LSGLE-\n",
    "a3m": "#9\t1\n>ss_pred\nCCHHHHHCC\n>ss_conf\n998877665\n"
    ">one\nMKVLAGIEW\n>two\nMRVdLA-IEW\n>three\nMKVLSGLE-\n",
    "clustal": "CLUSTAL W (1.83)\n\none   MKV-L 4\ntwo   MRVDL 5\nthree MKV-L 4\n      *:* *\n\n"
    "one   AGIEW\ntwo   A-IEW\nthree SGLE-\n",
    "phylip": " 3 10\none       MKV-L\ntwo       MRVDL\nthree     MKV-L\n\nAGIEW\nA-IEW\nSGLE-\n",
    "phylip sequential": "3 10\none MKV-L\nAGIEW\ntwo MRVDL\nA-IEW\nthree MKV-L\nSGLE?\n",
    "msf": "PileUp\n MSF: 10 Type: P Check: 0 ..\n Name: one Len: 10\n Name: two Len: 10\n"
    " Name: three Len: 9\n//\n\n      1        10\none   MKV.L AGIEW\ntwo   MRVDL A.IEW\n"
    "three MKV.L SGLE\n",
    "selex": "# made up\none   MKV LAGIEW\ntwo   MRVDLA IEW\nthree MKV LSGLE\n",
    "psiblast": "one   MKV-L\ntwo   MRVdL\nthree MKV-L\n\none   AGIEW\ntwo   A-IEW\nthree SGLE-\n",
}
AS_SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "no final newline": bytes.rstrip,
    "blank lines around": lambda text: b"\n\n" + text + b"\n\n",
    "blank lines between": lambda text: text.replace(b"\n", b"\n\n"),
    "trailing spaces": lambda text: text.replace(b"\n", b"  \n"),
    "gzip": gzip.compress,
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("alignments") / "in.txt"

    def read_text(text, format=None):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        with InputFile(path) as file:
            return list(read_alignments(file, format))

    return read_text


def plain(row):
    return row.upper().replace(".", "-").replace("~", "-")


def rows_of(alignment):
    return [(name, plain(alignment.row(n))) for n, name in enumerate(alignment.names)]


@pytest.mark.parametrize("change", AS_SAVED)
@pytest.mark.parametrize("format", CLEAN)
def test_formats_as_people_save_them(read, format, change):
    (alignment,) = read(AS_SAVED[change](CLEAN[format].encode()))
    assert rows_of(alignment) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        CLEAN["afa"].lower(),
        CLEAN["afa"].replace("MRVDLA", "1 MRV DLA"),
        CLEAN["afa"].replace("W\n", "W*\n"),
        CLEAN["afa"].replace("GLE-", "GLE*"),
        CLEAN["afa"].replace("MRVDLA", "mrvDLA"),
        CLEAN["a3m"].replace("W\n", "W*\n"),
    ],
    ids=["lower case", "numbers", "stop appended", "stop in a column", "masked", "a3m stop"],
)
def test_fasta_spellings(read, text):
    assert rows_of(read(text)[0]) == ROWS


def test_a3m_annotation_and_queries(read):
    (alignment,) = read(CLEAN["a3m"])
    assert (alignment.reference, alignment.structure) == ("xxx.xxxxxx", "CCH.HHHHCC")
    assert read(CLEAN["a2m"])[0].reference == "xxx.xxxxxx"
    assert rows_of(read(">a\nMkVL\n>b\nMVaL\n")[0]) == [("a", "MKV-L"), ("b", "M-VAL")]
    first, second = read(">101\nMKV\n>a\nMKaV\n\0>101\nMKV\n\0>102\nWW\n>b\nW-\n\0")
    assert (first.names, second.names) == (["101", "a", "101"], ["102", "b"])


def test_lines_are_counted_across_chunks(read):
    with pytest.raises(InputError, match="line 100003, record last: '!'"):
        read("#1\n" + f">row\n{'MKV' * 40}\n" * 50_000 + ">last\n!")


def contents(alignments):
    return [vars(one) | {"rows": one.rows.tolist(), "source": ""} for one in alignments]


@pytest.mark.parametrize("cpu", [1, 3])
def test_chunks_change_nothing(read, cpu):
    text = CLEAN["a3m"].encode() + b">four of five\nMKVLAaaGIEW\n\0>102\nWW\n>b\nWaW\n"
    chunks = re.split(rb"(?<=\n)(?=>)", text)
    assert contents(fasta.parse("in.txt", chunks, "fasta", cpu)) == contents(read(text))
    text = CLEAN["stockholm"].replace("//", "#=GS two DE second\n//").encode() * 2
    assert contents(stockholm.parse("in.txt", text.splitlines(True))) == contents(read(text))


def test_stockholm_annotation_survives_writing(read):
    text = (
        b"# STOCKHOLM 1.0\n#=GF ID fam\n#=GF AC PF1.2\n#=GF DE caf\xe9\n#=GF DE more\n"
        b"#=GF GA 25.00 20.5;\n#=GF TC 30;\n#=GS a DE first row\n"
        b"a MK.V\n#=GR a PP 9*.8\nb MKaV\n#=GR b PP 1234\n#=GC RF xx.x\n#=GC SS_cons HH.E\n//\n"
    )
    first, _ = read(text * 2)
    write_alignment(out := io.BytesIO(), first)
    for alignment in first, read(out.getvalue())[0]:
        assert (alignment.name, alignment.accession) == ("fam", "PF1.2")
        assert alignment.description == "caf\ufffd more"
        assert alignment.cutoffs == {"GA": (25, 20.5), "TC": (30, 30)}
        assert alignment.descriptions == ["first row", ""]
        assert alignment.posteriors.tobytes() == b"9*.81234"
        assert (alignment.reference, alignment.structure) == ("xx.x", "HH.E")


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_written_files_are_read_back_and_by_easel(read, format):
    write_alignment(out := io.BytesIO(), read(CLEAN["a3m"])[0], format)
    assert rows_of(read(out.getvalue())[0]) == ROWS
    with MSAFile(io.BytesIO(out.getvalue()), format.replace("a3m", "a2m")) as file:
        theirs = file.read()
    assert [plain(row) for row in theirs.alignment] == [row for _, row in ROWS]


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_writing_in_runs_changes_nothing(read, format, monkeypatch):
    (alignment,) = read(CLEAN["a3m"].replace(">two", ">tw\u00f6 second"))
    write_alignment(whole := io.BytesIO(), alignment, format)
    monkeypatch.setattr(writers, "row_slices", partial(writers.row_slices, cells=1))
    write_alignment(in_runs := io.BytesIO(), alignment, format, cpu=2)
    assert in_runs.getvalue() == whole.getvalue()


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
def test_rows_of_the_same_name_stay_apart(read, format):
    write_alignment(out := io.BytesIO(), read(">a\nMKV\n>a\nMRV\n")[0], format)
    assert [row for _, row in rows_of(read(out.getvalue())[0])] == ["MKV", "MRV"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("<html>\n<body>Not found</body>\n", "no alignment format starts with '<html>'"),
        ("HMMER3/f [3.3]\nNAME x\n", "this is a profile file"),
        (">a\nMKV\n>b\nMKV\n>c\nMK\n", "record c: 2 columns where a has 3"),
        (">a\nmkv\n>b\nmk\n", "record b: 2 columns"),
        (">a\nMKV\n>b\nMkV\n>c\nMKaV\n", "record b: 2 match columns"),
        (">a\nMKV\n>b\nM\nK?\n", r"line 5, record b: '\?' is not a residue"),
        (">a\n>b\n", "has no sequences"),
        (CLEAN["stockholm"][:-3], "line 9: the alignment does not end with '//'"),
        (CLEAN["stockholm"][:-3] + CLEAN["stockholm"], "line 10: the alignment does not end"),
        (CLEAN["stockholm"] + "# STOCKHOLM 1.0\n#=GF AU x\n", "line 12: the alignment does not"),
        (CLEAN["stockholm"].replace("//", "#=GC RF x\n//"), "RF line has 1 columns"),
        (CLEAN["stockholm"].replace("SGLE", "SG@E"), "line 9, record three: '@'"),
        (CLEAN["clustal"][:-3], "record three: 8 columns"),
        (CLEAN["psiblast"][:-3], "record three: 8 columns"),
        (CLEAN["msf"][:-3], "record three: 7 columns where the header gives 9"),
        (CLEAN["phylip"][:-3], "line 4, record three: 8 columns where the PHYLIP header gives 10"),
        ("900000 900000\na MKV\n", "exceed the limit"),
    ],
    ids=range(18),
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=f"in.txt.*{message}"):
        read(text)


def test_inserts_that_would_fill_the_memory_are_refused(read):
    rows = [f">r{n}\n{'A' * n}{'a' * 10_000}{'A' * (700 - n)}\n" for n in range(700)]
    with pytest.raises(InputError, match="exceed the limit"):
        read(f">query\n{'A' * 700}\n" + "".join(rows))


@given(st.data())
def test_fuzz(read, data):
    text = bytearray(data.draw(st.sampled_from(sorted(CLEAN.values()))).encode())
    for _ in range(data.draw(st.integers(1, 4))):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
        pieces = [b"\n", b"\n\n", b">", b"//", b"#=GC RF ", b"#=GR one PP ", b"*", b" ", b"a"]
        text[at : at + cut] = data.draw(st.sampled_from(pieces) | st.binary(max_size=2))
    try:
        alignments = read(bytes(text), data.draw(st.none() | st.sampled_from(INPUT_FORMATS)))
    except InputError as error:
        assert "in.txt" in str(error)
    else:
        assert alignments
        for alignment in alignments:
            assert alignment.rows.size and len(alignment.names) == len(alignment)
            assert len(alignment.reference) in (0, alignment.width)
            assert len(alignment.structure) in (0, alignment.width)


def peer_readings(folder, path):
    """The rows of the first alignment, from each of Easel's and Biopython's parsers that can."""
    spellings = {"a3m": ["a2m"], "clustal": ["clustallike"], "phylip": ["phylip", "phylips"]}
    for format in spellings.get(folder, [folder]):
        with suppress(ValueError), MSAFile(path, format) as file:
            yield list(file.read().alignment)
    for parse in (AlignIO.read, Align.read):
        with suppress(ValueError, IndexError, AssertionError):
            yield [str(getattr(row, "seq", row)) for row in parse(path, folder)]


def filled_columns(rows):
    matrix = np.array([list(plain(row)) for row in rows])
    return sorted(map("".join, matrix[:, (matrix != "-").any(axis=0)]))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/*")), ids=lambda path: path.name)
def test_files_that_other_programs_wrote(read, tmp_path, path):
    ours = read(path.read_bytes())[0]
    assert not any(name.startswith(("ss_", "#")) for name in ours.names)
    (tmp_path / "plain").write_bytes(gzip.decompress(path.read_bytes()))
    readings = [filled_columns(r) for r in peer_readings(path.parent.name, tmp_path / "plain")]
    assert not readings or filled_columns(map(ours.row, range(len(ours)))) in readings
