from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profhmm import InputError
from profhmm.formats.files import InputFile
from profhmm.formats.pfam_dat import read_clans
from profhmm.formats.thresholds import read_thresholds
from profhmm.search.results.overlaps import Kinship

KO_LIST = (
    "knum\tthreshold\tscore_type\tprofile_type\tF-measure\tdefinition\n"
    'K1\t170.20\tdomain\ttrim\t0.24\tmade up 5"-thing, with; marks [EC:1.1.1.1]\n'
    "K2\t-\t-\t-\t-\tnone\n"
    "K3\t25\tfull\tall\t0.9\tanother\n"
)
DAT = (
    "# STOCKHOLM 1.0\n#=GF ID   Outer\n#=GF AC   PF1.3\n#=GF GA   25.4; 25.4;\n"
    "#=GF NE   Inner\n#=GF NE   PF3;\n#=GF CL   CL0001\n//\n"
    "# STOCKHOLM 1.0\n#=GF ID   Third\n#=GF AC   PF3.1\n#=GF DE   has // inside\n//\n"
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table"

    def read_text(reader, text):
        path.write_bytes(text.encode())
        with InputFile(path) as file:
            return reader(file)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        KO_LIST,
        "profile,threshold,score_type\nK1,170.2,domain\nK2,,\nK3,25\n",
        '\ufeffOur cutoffs;;\r\n;;\r\n"Family";" Threshold ";Score type;\r\nK1;170,2;Domain;\r\n'
        ";;\r\n# checked in May\r\nK3 ;25;;\r\n",
    ],
    ids=["ko_list", "csv", "spreadsheet"],
)
def test_thresholds(read, text):
    assert read(read_thresholds, text) == {"K1": (170.2, True), "K3": (25, False)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("K1\t25\n", "no header names the columns profile and threshold"),
        ("profile\tthreshold\nK1\t1,234\n", "line 2: the threshold is '1,234'"),
        ("profile\tthreshold\nK1\t1e-5\n", "line 2: the threshold is '1e-5'; expected bits"),
        ("profile,threshold\nK1,25,5\n", "line 2: more cells than the header"),
        ("profile,threshold\nK1,25\nK1,26\n", "line 3: K1 has another threshold"),
        ("profile,threshold,score_type\nK1,25,best\n", "line 2: the score_type is 'best'"),
        ("profile,knum,threshold\n", "two columns mean profile"),
    ],
)
def test_bad_thresholds(read, text, message):
    with pytest.raises(InputError, match=message):
        read(read_thresholds, text)


def test_clans(read):
    assert read(read_clans, DAT) == {
        "Outer": Kinship("CL0001", frozenset({"Inner", "Third"})),
        "Third": Kinship(),
    }
    with pytest.raises(InputError, match="truncated"):
        read(read_clans, DAT[:-3])
    with pytest.raises(InputError, match="no '#=GF ID' line"):
        read(read_clans, KO_LIST)


@given(st.integers(0, 150), st.integers(0, 20), st.text('\t\n",;#-/ 1e', max_size=5))
def test_fuzz(read, at, cut, inserted):
    for reader, text in (read_thresholds, KO_LIST), (read_clans, DAT):
        with suppress(InputError):
            assert all(read(reader, text[:at] + inserted + text[at + cut :]))
