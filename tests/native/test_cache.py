"""Each test runs a copy of the `native` package with two kernels, one calling the other."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT

CALLEE = "from profhmm.native.kernel import kernel\n@kernel\ndef inner(): return {}\n"
CALLER = """
from profhmm.callee import inner
from profhmm.native.kernel import kernel
@kernel
def outer(): return inner()
"""
SCRIPT = "from profhmm.caller import outer; print(outer(), len(outer.stats.cache_misses))"


@pytest.fixture
def start(tmp_path):
    shutil.copytree(ROOT / "profhmm/native", tmp_path / "profhmm/native")
    (tmp_path / "profhmm/__init__.py").touch()
    (tmp_path / "profhmm/callee.py").write_text(CALLEE.format(1))
    (tmp_path / "profhmm/caller.py").write_text(CALLER)

    def start(**variables):
        kept = {k: v for k, v in os.environ.items() if not k.endswith(("CACHE", "CACHE_HOME"))}
        environment = kept | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)} | variables
        command = [sys.executable, "-B", "-c", SCRIPT]
        return subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=-1, text=True)

    return start


def result(process):
    """The kernel's value, and whether it was compiled."""
    return tuple(map(int, process.communicate()[0].split()))


def test_eight_processes_on_a_cold_cache_compile_once(start):
    assert sorted(map(result, [start() for _ in range(8)])) == [(1, 0)] * 7 + [(1, 1)]


def test_a_changed_callee_is_never_stale(start, tmp_path):
    assert result(start()) == (1, 1)
    (tmp_path / "profhmm/callee.py").write_text(CALLEE.format(2))
    assert result(start()) == (2, 1)


def test_without_a_writable_home_the_cache_is_a_temporary_folder(start):
    assert [result(start(HOME="/dev/null")) for _ in range(2)] == [(1, 1), (1, 0)]


def test_with_nowhere_to_write_kernels_still_run(start, tmp_path):
    (tmp_path / f"profhmm-{os.getuid()}").touch()
    assert [result(start(HOME="/dev/null")) for _ in range(2)] == [(1, 1), (1, 1)]


def test_a_damaged_cache_is_rebuilt(start, tmp_path):
    result(start())
    for path in (tmp_path / ".cache/profhmm").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert [result(start()) for _ in range(2)] == [(1, 1), (1, 0)]
