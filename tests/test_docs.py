"""The examples in the manual run, in a folder that has `data` as the checkout does."""

import doctest
import re
import shlex

import pytest

from docs import reference
from profhmm.genes.results import Contig, Exon, Gene
from profhmm.profile.model import Profile
from profhmm.search.results.hits import (
    Domain,
    DomainAlignment,
    DomainCounts,
    Hit,
    ProfileInfo,
    Report,
)
from tests.helpers import DATA, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("profhmm ")]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if commands(page) or ">>>" in page.read_text()],
    ids=lambda p: p.name,
)
def test_examples(page, cli, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(DATA)
    monkeypatch.chdir(tmp_path)
    for arguments in commands(page):
        outcome = cli(*arguments)
        assert outcome.status == 0, (arguments, outcome.err)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.testfile(str(page), False, optionflags=flags, encoding="utf-8").failed == 0


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [heading.replace(" ", "-") for heading in headings], page.name


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page()


@pytest.mark.parametrize(
    "kind",
    [Hit, Domain, DomainAlignment, DomainCounts, ProfileInfo, Report, Gene, Exon, Contig, Profile],
)
def test_each_field_of_a_result_is_described(kind):
    page = (ROOT / "docs/objects.md").read_text(encoding="utf-8")
    assert [name for name in kind.__annotations__ if f"`{name}`" not in page] == []
