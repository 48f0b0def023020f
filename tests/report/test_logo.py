import io
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import profhmm
from profhmm.core.alphabets import DNA
from profhmm.profile.model import Profile
from profhmm.report.logo import lay_out

FAMILIES = Path(__file__).parents[2] / "data/families"
MATCH = np.array([[0.25] * 4, [1, 0, 0, 0], [0, 0.5, 0, 0.5], [0.25] * 4])
SMALL = Profile("small", DNA, MATCH, MATCH, np.zeros((4, 7)))


def test_stacks_are_as_tall_as_their_information():
    letters = lay_out(SMALL).letters
    assert [(letter, height) for letter, _, _, height in letters] == [
        ("A", 100),
        ("C", 25),
        ("T", 25),
    ]
    assert letters[1][1] == letters[2][1] and letters[1][2] - letters[2][2] == 25


def test_a_name_stays_text():
    picture = ElementTree.fromstring(profhmm.logo(replace(SMALL, name="<b>&x")))
    assert "<b>&x" in picture.itertext()


def test_png_shows_the_letters():
    pixels = np.array(Image.open(io.BytesIO(profhmm.logo(SMALL, format="png", last=1))))
    rows = np.flatnonzero((pixels == [0x00, 0x9E, 0x73]).all(axis=2).any(axis=1))
    assert np.ptp(rows) == pytest.approx(200, abs=6)


def test_command_picks_from_a_library(cli, tmp_path):
    library = tmp_path / "two.hmm"
    profhmm.build(FAMILIES / "globins4.sto", FAMILIES / "fn3.sto", output=library)
    assert cli("logo", library, "PF00041", "-o", tmp_path / "fn3.png").status == 0
    assert (tmp_path / "fn3.png").read_bytes().startswith(b"\x89PNG")
    assert ">fn3 PF00041" in cli("logo", library, "fn3").out
    assert "name one after the file" in cli("logo", library).err
    assert "no profile has the name" in cli("logo", library, "fn4").err
    assert "fn3 has 1 to 85" in cli("logo", library, "fn3", "--to", 86).err
    assert cli("logo", library, "fn3", "-o", tmp_path / "fn3.pdf").status == 2
