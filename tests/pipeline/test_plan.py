from pathlib import Path

import pytest

from profhmm import ProfhmmError
from profhmm.pipeline.plan import Plan

FAMILIES = Path(__file__).parents[2] / "data/families"


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.fa", "b.fa", "c.fa", "other/A.faa.gz", "results/a/proteins.faa", "{x}.fa"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(bytes(400_000))

    def make(sheet=None, **config):
        if sheet:
            Path("sheet").write_bytes(sheet.encode())
            config["samples"] = "sheet"
        return Plan({"families": str(FAMILIES)} | config)

    return make


def names(plan):
    return sorted("".join(sample.name for sample in batch) for batch in plan.batches.values())


@pytest.mark.parametrize(
    "sheet",
    [
        "sample\tpath\tgenetic_code\tmeta\nfirst\ta.fa\t4\t\n\tb.fa\t\ttrue\n",
        "\ufeffSample,Path,Genetic code,Meta,Notes\r\n"
        'first,a.fa,4.0,FALSE,"a, b\r\nc"\r\n,b.fa,,TRUE,\r\n',
        "sep=;\nOur samples;;;\n\nfile ; name;genetic-code;meta;;\n"
        "a.fa; first ;4;;;\n;;;\nb.fa;;;yes",
    ],
    ids=["tsv", "csv", "semicolons"],
)
def test_sheets_as_spreadsheets_save_them(plan, sheet):
    assert [sample[:4] for sample in plan(sheet).samples] == [
        ("first", str(Path("a.fa").absolute()), 4, False),
        ("b", str(Path("b.fa").absolute()), None, True),
    ]


def test_batches_outlast_new_samples(plan):
    assert names(plan(inputs=["b.fa", "c.fa"])) == ["bc"]
    assert names(plan(inputs=["a.fa", "b.fa", "c.fa"])) == ["a", "bc"]
    assert names(plan(inputs=["a.fa", "b.fa"])) == ["a", "b"]


def test_batches_are_bounded(plan):
    assert names(plan(inputs=["a.fa", "b.fa", "c.fa"], batch_megabytes=1)) == ["ab", "c"]
    sheet = "path,model,reestimate\na.fa\nb.fa,drosophila,yes\nc.fa\n"
    assert names(plan(sheet, results="elsewhere")) == ["a", "b", "c"]


def test_family_files_are_told_apart_by_content(plan):
    made = plan(inputs="a.fa", evalue="1e-3")
    assert [Path(path).name for path in made.libraries] == ["pfam.hmm.xz"]
    assert made.settings["evalue"] == 0.001


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"inputs": ["a.fa", "other/A.faa.gz"]}, "would both be sample A"),
        ({"inputs": ["a.fa", "a.fa"]}, "would both be sample a"),
        ({"inputs": "gone.fa"}, "there is no file gone.fa"),
        ({"inputs": "{x}.fa"}, "braces"),
        ({}, "there are no samples"),
        ({"inputs": "a.fa", "shard": 2}, "'shard' was unexpected"),
        ({"inputs": "a.fa", "shards": 0}, "config, shards: 0 is less than"),
        ({"inputs": "a.fa", "thresholds": str(FAMILIES / "fn3.sto")}, "no header names"),
        ({"sheet": "sample,path\n../up,a.fa\n"}, "line 2: '../up' cannot name a results folder"),
        ({"sheet": "sample,path\nreport.html,a.fa\n"}, "cannot name a results folder"),
        ({"sheet": "sample,path\na,results/a/proteins.faa\n"}, "this input is also an output"),
        ({"sheet": "sample,path\na,\n"}, "line 2: 'path' is a required property"),
        ({"sheet": "path,genetic_code\na.fa,eleven\n"}, "line 2, genetic_code: 'eleven' is not"),
        ({"sheet": "path,genetic_code\na.fa,7\n"}, "line 2: genetic code is 7"),
        ({"sheet": "path,reestimate\na.fa,yes\n"}, "reestimate needs a model"),
    ],
    ids=range(15),
)
def test_faults_are_refused_before_any_job(plan, config, message):
    with pytest.raises(ProfhmmError, match=message):
        plan(**config)
