import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from profhmm.genes.ranks import KeySet


@given(st.lists(st.integers(0, 255)), st.integers(0, 9))
def test_members_and_ranks_are_those_of_sorting(numbers, cut):
    keys = np.array(numbers, np.int64)
    found = KeySet.of(256, keys[:cut], keys[cut:])
    members, ranks = np.unique(keys, return_inverse=True)
    assert found.members().tolist() == members.tolist()
    assert found.ranks(keys).tolist() == ranks.tolist()
