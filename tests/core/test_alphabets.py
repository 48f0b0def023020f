import numpy as np
import pytest

from profhmm.core.alphabets import AMINO, DNA, RNA, guess_alphabet


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        (b"TTAGGG" * 10, DNA),
        (b"acguuagcnnryacgaucgaugcaug", RNA),
        (b"ACGT" * 100 + b"E", DNA),
        (b"N" * 500 + b"ACGT", DNA),
        (b"MKLE", AMINO),
        (b"GSGSGSRRKKDDGSGSGSRRKKDDSS", AMINO),
        (b"GATTACA", None),
        (b"", None),
    ],
)
def test_guess(letters, expected):
    assert guess_alphabet(np.frombuffer(letters, np.uint8)) is expected


def test_codes_ignore_case_and_take_synonyms():
    assert DNA.decode(DNA.encode(b"acgUxr.")) == "ACGTNR-"
    assert AMINO.decode(np.flatnonzero(AMINO.meanings[AMINO.symbols.index("B")])) == "DN"
    assert AMINO.meanings[AMINO.unknown].all()
