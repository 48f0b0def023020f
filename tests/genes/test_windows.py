import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from profhmm.core.sequences import SequenceBlock
from profhmm.genes.contigs import Contigs
from profhmm.genes.windows import cover

runs = st.tuples(st.sampled_from("ANR"), st.integers(1, 9))
texts = st.lists(runs, min_size=1).map(lambda pairs: "".join(x * n for x, n in pairs))


def contigs_of(records, circular=False):
    block = SequenceBlock.from_records("", [(header, text.encode()) for header, text in records])
    return Contigs(block, np.full(len(block), circular))


@given(texts, st.booleans(), st.integers(2, 7))
def test_cores_cover_each_base_outside_the_gaps_once(text, circular, gap):
    text += "A" * (set(text) == {"N"})
    windows = cover(contigs_of([("a", text)], circular), np.arange(1), 11, 0, gap)
    cores = windows[["core_begin", "core_end"]].tolist()
    covered = sorted(at % len(text) for begin, end in cores for at in range(begin, end))
    marked = re.sub(f"N{{{gap},}}", lambda run: "-" * len(run[0]), text * 3 if circular else text)
    middle = marked[len(text) * circular :][: len(text)]
    assert covered == [at for at, letter in enumerate(middle) if letter != "-"]


@given(st.lists(st.text("aé \t\x0b\x1f\xa0\u2003", max_size=5), max_size=4))
def test_a_name_is_the_first_word_of_a_header(headers):
    names = contigs_of([(header, "A") for header in headers]).names
    assert names == ["".join(header.split()[:1]) for header in headers]
