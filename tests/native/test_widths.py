import os
import subprocess
import sys

import pytest

from profhmm.native.target import VECTOR_BYTES
from tests.helpers import ROOT


@pytest.mark.parametrize("bits", sorted({128, 256, 512} - {8 * VECTOR_BYTES}))
def test_the_kernels_at_the_other_widths(bits):
    tests = ["native/test_vector.py", "search/test_vector_kernels.py"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *tests],
        cwd=ROOT / "tests",
        env=os.environ | {"PROFHMM_VECTOR_BITS": str(bits)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
