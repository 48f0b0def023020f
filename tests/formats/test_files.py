import gzip

import pytest

from profhmm import OptionError, ProfhmmError
from profhmm.formats.files import check_distinct, open_output, open_outputs


def test_failure_keeps_the_earlier_output_and_leaves_no_other(tmp_path):
    old = tmp_path / "old.tsv"
    old.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), open_outputs(old, tmp_path / "new.tsv") as handles:
        for handle in handles:
            handle.write("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "earlier"


def test_a_full_disk_keeps_every_output_back(tmp_path):
    with (
        pytest.raises(ProfhmmError, match="/dev/full: cannot write"),
        open_outputs("/dev/full", tmp_path / "other") as handles,
    ):
        for handle in handles:
            handle.write("text")
    assert not list(tmp_path.iterdir())


def test_outputs_are_compressed_by_name_and_follow_links(tmp_path):
    (tmp_path / "link.gz").symlink_to(tmp_path / "real.gz")
    with open_output(tmp_path / "link.gz") as out:
        out.write("text")
    assert gzip.decompress((tmp_path / "real.gz").read_bytes()) == b"text"


def test_missing_folder(tmp_path):
    with pytest.raises(ProfhmmError, match="nowhere/out: cannot write"):
        open_output(tmp_path / "nowhere/out").__enter__()


def test_an_output_may_not_be_an_input(tmp_path):
    check_distinct(["/dev/null", "/dev/null", "-"], ["-"])
    with pytest.raises(OptionError, match="also an input"):
        check_distinct([tmp_path / "a/../in.fa"], [tmp_path / "in.fa"])


def test_a_closed_pipe_names_the_files_that_it_cost(tmp_path):
    with pytest.raises(BrokenPipeError), open_outputs(None):
        raise BrokenPipeError
    with pytest.raises(ProfhmmError, match="tsv: not written"), open_outputs(tmp_path / "a.tsv"):
        raise BrokenPipeError
    assert list(tmp_path.iterdir()) == []
