import math

import numpy as np
import pytest

from profhmm.native.kernel import kernel
from profhmm.native.logarithms import vector_log, vector_log_gamma
from profhmm.native.vector import DOUBLE_LANES, load, store


@kernel
def both(values, logs, log_gammas):
    for at in range(0, values.size, DOUBLE_LANES):
        store(logs, at, vector_log(load(values, at)))
        store(log_gammas, at, vector_log_gamma(load(values, at)))


def test_as_the_standard_library_computes_them():
    values = np.concatenate([np.geomspace(1e-300, 1e29, 4096), np.linspace(0.001, 20, 4096)])
    logs, log_gammas = np.empty((2, values.size))
    both(values, logs, log_gammas)
    assert logs == pytest.approx(np.log(values), rel=1e-14, abs=1e-14)
    assert log_gammas == pytest.approx(list(map(math.lgamma, values)), rel=1e-12, abs=1e-12)
