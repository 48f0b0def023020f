from functools import partial

import pytest

from profhmm.genes.jobs import Plan, carry_out


@pytest.mark.parametrize("cpu", [1, 2, 5])
@pytest.mark.parametrize("jobs", [0, 1, 30])
def test_blocks_come_in_order_and_few_are_read_ahead(cpu, jobs):
    read = []

    def plans():
        for block in range(40):
            read.append(block)
            yield Plan([partial(int, n) for n in range(jobs)], lambda x, block=block: (block, x))

    for block, found in enumerate(carry_out(plans(), cpu)):
        assert found == (block, list(range(jobs)))
        assert read[-1] - block <= (0 if cpu == 1 else 1 if jobs == 30 else 2 * cpu)
    assert block == 39
