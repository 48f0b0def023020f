"""The workflow's config and samples, checked against the schemas before any job starts."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from profhmm.core.errors import InputError, OptionError
from profhmm.core.genetic_codes import genetic_code
from profhmm.formats.files import FilePath, InputFile
from profhmm.formats.names import file_stem
from profhmm.formats.pfam_dat import read_clans
from profhmm.formats.sheets import read_sheet
from profhmm.formats.thresholds import read_thresholds
from profhmm.pipeline import ALIGNMENTS, WORK, WORKFLOW_ROOT
from profhmm.pipeline.records import SAMPLE_FILES, Sample

_SYNONYMS = dict.fromkeys(["name", "sample_name", "sample_id"], "sample") | dict.fromkeys(
    ["file", "fasta"], "path"
)
_TRUTH = dict.fromkeys(["true", "yes", "y", "1"], True) | dict.fromkeys(
    ["false", "no", "n", "0"], False
)
_RESERVED = {WORK, ALIGNMENTS, "report.html", "samples.tsv", "refined_profiles.hmm"} | {
    f"{prefix}family_counts.tsv" for prefix in ("", "refined_")
}
_USABLE_NAME = re.compile(r"(?!\.)[^/{}\x00-\x1f\x7f]+")
# Indexes and notes that lie beside the data.
_SKIPPED = re.compile(
    r"^\.|^readme|^ko_list|"
    r"\.(h3[fimp]|ssi|fai|gzi|hal|md5?|dat|gff3?|gtf|[ct]sv|jsonl?|ya?ml)(\.gz)?$",
    re.IGNORECASE,
)
_PATH_COLUMNS = ("path", "model", "training_sequences", "training_annotation")


@cache
def _validator(name: str) -> Any:
    path = WORKFLOW_ROOT / "workflows" / "schemas" / f"{name}.yaml"
    return Draft202012Validator(yaml.safe_load(path.read_text()))


def _validated(values: Mapping[str, Any], schema: str, place: str) -> dict[str, Any]:
    """The values that the schema knows, with its defaults."""
    validator = _validator(schema)
    if error := best_match(validator.iter_errors(dict(values))):
        raise OptionError(f"{', '.join([place, *map(str, error.path)])}: {error.message}")
    properties = validator.schema["properties"]
    return {key: values.get(key, rules.get("default")) for key, rules in properties.items()}


def _existing(path: FilePath, place: str, folder: Path | None = None) -> str:
    """The absolute path. Links stay as they are, since a file's name names its sample."""
    given = Path(path).expanduser()
    found = next((p for p in ((folder or Path()) / given, given) if os.path.exists(p)), None)
    if found is None:
        raise InputError(f"{place}: there is no file {path}; check the path")
    if not (found.is_file() or found.is_dir()):
        raise InputError(f"{place}: {path} is a pipe or a device; give a file that jobs can reread")
    if re.search("[\ud800-\udfff]", str(found.absolute())):
        raise InputError(f"{place}: the name of {path} is not UTF-8; rename it")
    if re.search(r"[{}]", absolute := str(found.absolute())):
        raise InputError(
            f"{place}: Snakemake takes the braces in {absolute} for wildcards; rename it"
        )
    return absolute


def _files(paths: str | list[str], place: str) -> list[str]:
    files: list[str] = []
    for given in [paths] if isinstance(paths, str) else paths:
        path = Path(_existing(given, place))
        if path.is_dir():
            inside = sorted(
                p for p in path.iterdir() if not (_SKIPPED.search(p.name) or p.is_dir())
            )
            if not inside:
                raise InputError(f"{place}: the folder {given} holds no files; check the path")
            files += [_existing(file, place) for file in inside]
        else:
            files.append(str(path))
    return files


def load_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """The config with its defaults, folders opened out into files, and inputs' paths absolute."""
    settings = _validated(config, "config", "config")
    for key in ("inputs", "families"):
        settings[key] = _files(settings[key], key)
    settings["families"] = list(dict.fromkeys(settings["families"]))
    for key in ("samples", "thresholds", "pfam_dat"):
        settings[key] = settings[key] and _existing(settings[key], key)
    if model := settings["genes"].get("model"):
        settings["genes"] = settings["genes"] | {"model": _model(model, "genes")}
    settings["evalue"], settings["shards"] = float(settings["evalue"]), int(settings["shards"])
    settings["command"] = settings["command"] or [sys.executable, "-m", "profhmm"]
    return settings


def check_tables(settings: Mapping[str, Any]) -> None:
    """Read the tables once now, so that a fault in one does not wait for the job that needs it."""
    for path in settings["families"][:100]:  # opening one refuses what is not text
        with InputFile(path):
            pass
    for key, read in (("thresholds", read_thresholds), ("pfam_dat", read_clans)):
        if settings[key]:
            with InputFile(settings[key]) as file:
                read(file)


def _model(model: str, place: str, folder: Path | None = None) -> str:
    from profhmm.formats.genes.model import NAMED_MODELS

    return model if model in NAMED_MODELS else _existing(model, place, folder)


def _typed(column: str, cell: str) -> Any:
    kind = _validator("samples").schema["properties"].get(column, {}).get("type", "")
    if "boolean" in kind:
        return _TRUTH.get(cell.lower(), cell)
    whole = re.fullmatch(r"([0-9]{1,9})([.,]0*)?", cell)
    return int(whole[1]) if "integer" in kind and whole else cell


def _rows(settings: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in settings["inputs"]:
        yield path, {"path": path}
    if settings["samples"]:
        with InputFile(settings["samples"]) as file:
            rows = read_sheet(file, {"path"}, _SYNONYMS)
        folder = Path(settings["samples"]).parent
        for place, cells in rows:
            row = {column: _typed(column, cell) for column, cell in cells.items()}
            for column in row.keys() & _PATH_COLUMNS:
                row[column] = (_model if column == "model" else _existing)(
                    row[column], place, folder
                )
            yield place, row


def _check_gene_columns(sample: Sample, place: str) -> None:
    if sample.genetic_code is not None:
        try:
            genetic_code(sample.genetic_code)
        except OptionError as error:
            raise OptionError(f"{place}: {error}") from None
    has_model = bool(sample.model or sample.training_sequences)
    faults = {
        "give model or training_sequences, not both": sample.model and sample.training_sequences,
        "training_annotation needs training_sequences": sample.training_annotation
        and not sample.training_sequences,
        "reestimate needs a model or training_sequences": sample.reestimate and not has_model,
        "meta chooses a model for each contig, so give no other": sample.meta and has_model,
    }
    for message, is_fault in faults.items():
        if is_fault:
            raise OptionError(f"{place}: {message}")


def load_samples(settings: Mapping[str, Any]) -> list[Sample]:
    samples: dict[str, Sample] = {}
    results = Path(settings["results"]).resolve()
    for place, row in _rows(settings):
        values = _validated(settings["genes"] | row, "samples", place)
        name = values.pop("sample") or file_stem(values["path"])
        sample = Sample(name, **values)
        if not _USABLE_NAME.fullmatch(name) or name.lower() in _RESERVED:
            raise OptionError(
                f"{place}: {name!r} cannot name a results folder; give the sample another name"
            )
        # Some file systems ignore case.
        if (other := samples.setdefault(name.casefold(), sample)) is not sample:
            raise OptionError(
                f"{other.path} and {sample.path} would both be sample {name}; "
                "rename one, or name them in a sample sheet"
            )
        _check_gene_columns(sample, place)
    if not samples:
        raise OptionError("there are no samples; give genomes or protein FASTA, or a sample sheet")
    _check_not_overwritten(settings, list(samples.values()), results)
    return list(samples.values())


def _check_not_overwritten(
    settings: Mapping[str, Any], samples: list[Sample], results: Path
) -> None:
    """Snakemake deletes a job's outputs before it starts, so no input may be one."""
    names = {sample.name for sample in samples}
    inputs = [*settings["families"], *(settings[k] for k in ("samples", "thresholds", "pfam_dat"))]
    inputs += [getattr(sample, column) for sample in samples for column in _PATH_COLUMNS]
    for given in filter(None, inputs):
        if (path := Path(os.path.realpath(given))).is_relative_to(results):
            top, *rest = path.relative_to(results).parts or [WORK]
            if top in _RESERVED or (
                top in names and rest[:1] in ([], *([f] for f in SAMPLE_FILES))
            ):
                raise OptionError(f"{given}: this input is also an output; choose another folder")
