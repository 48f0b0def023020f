import gzip
import io
import lzma
import re

import numpy as np
import pyhmmer
import pytest
from hypothesis import given
from hypothesis import strategies as st

import profhmm
from profhmm import InputError
from profhmm.formats.profiles.reader import ProfileText, parse_profiles
from profhmm.formats.profiles.writer import format_profiles
from tests.helpers import CORPUS, PFAM, needs_corpus, random_profile

LIBRARY = lzma.decompress(PFAM.read_bytes())
SMALL = format_profiles([random_profile(3, 1)])


def assert_as_hmmer_reads(profiles, text):
    with pyhmmer.plan7.HMMFile(io.BytesIO(text)) as file:
        for ours, theirs in zip(profiles, file, strict=True):
            assert (ours.name, ours.accession) == (theirs.name, theirs.accession or "")
            assert ours.consensus == theirs.consensus
            assert ours.cutoffs.get("GA") == pytest.approx(theirs.cutoffs.gathering)
            assert ours.calibration[2] == pytest.approx(theirs.evalue_parameters.f_tau)
            np.testing.assert_allclose(ours.match[1:], np.array(theirs.match_emissions)[1:], 1e-5)
            np.testing.assert_allclose(ours.insert, theirs.insert_emissions, 1e-5)
            np.testing.assert_allclose(ours.transitions, theirs.transition_probabilities, 1e-5)


def test_reads_and_writes_as_hmmer_does():
    profiles = list(profhmm.read_profiles(PFAM))
    assert_as_hmmer_reads(profiles, LIBRARY)
    assert_as_hmmer_reads(profiles, format_profiles(profiles))


@needs_corpus
def test_old_versions_alone_and_concatenated(tmp_path):
    texts = [gzip.decompress(p.read_bytes()) for p in sorted(CORPUS.glob("profiles/old*/hmmer3*"))]
    (tmp_path / "all").write_bytes(b"".join([*texts, LIBRARY]))
    together = profhmm.read_profiles(tmp_path / "all")
    for text in [*texts, LIBRARY]:
        assert_as_hmmer_reads([next(together) for _ in range(text.count(b"\nNAME "))], text)


@pytest.mark.parametrize(
    "saved",
    [
        SMALL.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + SMALL.rstrip(),
        b"\n" + SMALL.replace(b"\n", b" \n\n"),
        re.sub(rb" +", b"\t", SMALL),
        re.sub(rb"(?m)^ +| (?= )", b"", SMALL),
    ],
    ids=range(5),
)
def test_files_as_people_save_them(tmp_path, saved):
    (tmp_path / "saved.hmm").write_bytes(saved)
    assert format_profiles(profhmm.read_profiles(tmp_path / "saved.hmm")) == SMALL


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL[:-200], r"profile random1, node 3: the profile is truncated"),
        (SMALL[:60], "profile random1: the file ends inside the header"),
        (SMALL[:-3], "truncated"),
        (SMALL.replace(b"LENG  3", b"LENG  2"), "node 2: expected '//'"),
        (SMALL.replace(b"LENG  3", b"LENG  999999999"), "the limit is 100,000 nodes"),
        (SMALL.replace(b"2.54091", b"2.5x091"), "node 0: a row has a missing, extra or malformed"),
        (re.sub(rb"(\n      2   )\d\.\d+", rb"\g<1>0.00001", SMALL), "node 2: the probabilities"),
        (SMALL + b"HMMER2.0 [2.3]\n", "after profile random1: a HMMER2 profile.*hmmconvert"),
        (b">protein\nMKV\n", "line 1: expected a profile"),
        (b"", "found nothing"),
    ],
    ids=range(10),
)
def test_bad_files_are_named(tmp_path, text, message):
    (tmp_path / "bad.hmm").write_bytes(text)
    with pytest.raises(InputError, match=f"bad.hmm.*{message}"):
        list(profhmm.read_profiles(tmp_path / "bad.hmm"))


@given(
    st.lists(
        st.tuples(st.integers(0, len(SMALL)), st.integers(0, 40), st.binary(max_size=4)), max_size=3
    )
)
def test_fuzz(edits):
    text = SMALL
    for at, removed, added in edits:
        text = text[:at] + added + text[at + removed :]
    try:
        profiles = parse_profiles(ProfileText("fuzz", text))
    except InputError as error:
        assert str(error).startswith("fuzz")
    else:
        assert all(np.allclose(p.match[1:].sum(axis=1), 1, atol=0.03) for p in profiles)
