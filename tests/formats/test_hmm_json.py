import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from profhmm import HMM, InputError

DOCUMENT = {
    **{"format": "profhmm-hmm", "version": 1, "states": None, "symbols": ["a", "b"]},
    **{"start": [1], "transitions": [[1]], "emissions": [[0.5, 0.5]]},
}


@pytest.mark.parametrize("name", ["model.json", "model.json.gz"])
def test_round_trip_is_exact(tmp_path, name):
    rows = np.random.default_rng(0).dirichlet([1, 1], 5)
    model = HMM(rows[0], rows[1:3], rows[3:], states=['"], é', "b"])
    model.save(tmp_path / name)
    loaded = HMM.load(tmp_path / name)
    assert (loaded.states, loaded.symbols) == (model.states, None)
    assert np.array_equal(np.vstack([loaded.start, loaded.transitions, loaded.emissions]), rows)


def test_as_an_editor_saves_it(tmp_path):
    text = json.dumps(DOCUMENT, indent=1).replace("\n", "\r\n")
    (tmp_path / "m").write_bytes(text.encode("utf-8-sig"))
    assert HMM.load(tmp_path / "m").log_likelihood("ab") == pytest.approx(np.log(0.25))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("HMMER3/f", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ("[]", 'lacks "format"'),
        (json.dumps(DOCUMENT | {"version": 2}), "version 2"),
        (json.dumps(DOCUMENT | {"start": None}), '"start" is missing'),
        (json.dumps(DOCUMENT | {"start": [0.5]}), "start sums to 0.5"),
    ],
)
def test_bad_files_are_named(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=f"bad.json: .*{message}"):
        HMM.load(tmp_path / "bad.json")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=6,
)


@given(st.sampled_from(list(DOCUMENT)), VALUES)
def test_any_field_gives_a_model_or_our_error(tmp_path_factory, field, value):
    path = tmp_path_factory.getbasetemp() / "fuzz.json"
    path.write_text(json.dumps(DOCUMENT | {field: value}))
    with suppress(InputError):
        assert HMM.load(path).log_likelihood([0]) <= 1e-5
