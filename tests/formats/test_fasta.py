import bz2
import gzip
import lzma

import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st

from profhmm import InputError
from profhmm.api.inputs.sequences import read_sequences, sequence_blocks
from profhmm.formats.fasta import parse_fasta

CLEAN = b">one first protein\nMKVLA\nAGIE\n>empty\n>two\nMQ*WW\n"
RECORDS = [("one first protein", b"MKVLAAGIE"), ("empty", b""), ("two", b"MQ*WW")]


def records(block):
    return [(block.header(n), block.sequence(n).tobytes().upper()) for n in range(len(block))]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"\r"),
        CLEAN.replace(b"\n", b" \n\n"),
        CLEAN.rstrip(),
        b"\xef\xbb\xbf" + CLEAN.replace(b">two", b"\xef\xbb\xbf>two"),
        b"; a comment\n\n" + CLEAN,
        CLEAN.replace(b"MKVLA", b"  1 mkv la"),
        CLEAN.replace(b"AGIE", b"AG-I..E*").replace(b"WW", b"WW\n*"),
        gzip.compress(CLEAN[:20]) + gzip.compress(CLEAN[20:]),
        bz2.compress(CLEAN),
        lzma.compress(CLEAN),
    ],
    ids=range(12),
)
@pytest.mark.parametrize("name", ["in.fa", "in.fa.gz"])
def test_files_as_people_save_them(tmp_path, text, name):
    (tmp_path / name).write_bytes(text)
    assert records(read_sequences(tmp_path / name)) == RECORDS


def test_chunks_keep_records_whole_and_lines_counted(tmp_path):
    path = tmp_path / "in.fa"
    path.write_bytes(CLEAN.replace(b"\n", b"\r\n") * 2000)
    blocks = [block for block, _ in sequence_blocks(path, chunk_bytes=37)]
    assert len(blocks) > 100
    assert [record for block in blocks for record in records(block)] == RECORDS * 2000
    path.write_bytes(path.read_bytes() + b"MK?\n")
    with pytest.raises(InputError, match=r"line 12001, record two: '\?'"):
        list(sequence_blocks(path, chunk_bytes=37))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"<html>\n", "line 1: expected a FASTA header"),
        (b">a\nMK\n>\nMK\n", "line 3: the header has no name"),
        (b"PK\x03\x04\0\0", "not plain text"),
        (gzip.compress(CLEAN * 100)[:-20], "truncated or corrupt"),
    ],
    ids=range(4),
)
def test_bad_files_are_named(tmp_path, text, message):
    (tmp_path / "in.fa").write_bytes(text)
    with pytest.raises(InputError, match=f"in.fa.*{message}"):
        read_sequences(tmp_path / "in.fa")


def test_biopython_records():
    given = [SeqRecord(Seq("MK-v*"), id="a"), SeqRecord(Seq("W"), id="b", description="b two")]
    assert records(read_sequences(given)) == [("a", b"MKV"), ("b two", b"W")]
    assert records(read_sequences(given[0])) == [("a", b"MKV")]


@given(st.lists(st.sampled_from([b">", b"\n", b"AC", b"*", b" "]) | st.binary(max_size=3)))
def test_fuzz(pieces):
    try:
        block, _ = parse_fasta("fuzz", b"".join(pieces))
    except InputError as error:
        assert str(error).startswith("fuzz, line ")
    else:
        assert all(chr(letter).isalpha() or chr(letter) == "*" for letter in block.letters)
        assert block.starts[-1] == block.letters.size
