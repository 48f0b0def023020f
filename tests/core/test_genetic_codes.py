import pytest
from Bio.Seq import Seq

from profhmm import OptionError
from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.encoding import reverse_complement
from profhmm.core.genetic_codes import CODONS, genetic_code


def translate(text, number=11):
    return AMINO.decode(genetic_code(number).translate(DNA.encode(text.encode())))


@pytest.mark.parametrize("number", [1, 2, 4, 11, 15, 25])
def test_plain_codons_match_biopython(number):
    text = "".join(CODONS)
    assert translate(text, number) == str(Seq(text).translate(number))


def test_an_ambiguous_codon_translates_when_all_its_readings_agree():
    assert translate("GGNtarTRAMGRNNNATNAT") == "G**RXX"
    assert translate("TRATGR", 4) == "XW"


def test_reverse_complement_covers_every_code():
    text = "ACGTRYMKSWHBVDN"
    assert (
        DNA.decode(reverse_complement(DNA.encode(text.encode()))) == Seq(text).reverse_complement()
    )


def test_an_unknown_code_lists_the_known_ones():
    with pytest.raises(OptionError, match="genetic code is 7; expected one of"):
        genetic_code(7)
