"""Gene models as JSON: a format name, a version, a kind, a genetic code and named tables."""

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from profhmm.core.errors import InputError, OptionError
from profhmm.core.genetic_codes import genetic_code
from profhmm.formats.files import FilePath, InputFile
from profhmm.genes.eukaryotes import model as eukaryotes
from profhmm.genes.prokaryotes import model as prokaryotes
from profhmm.genes.prokaryotes.builtin import BACTERIAL_CODE, BuiltinModels

FORMAT, VERSION = "profhmm gene model", 1
SHIPPED = Path(__file__).parents[2] / "genes" / "models"
BUILTIN_FILE = SHIPPED / "prokaryotes.json"
NAMED_MODELS = {"drosophila": SHIPPED / "drosophila.json.gz"}
GeneModel = prokaryotes.ProkaryoteModel | eukaryotes.EukaryoteModel


def _write(
    out: TextIO, kind: str, numbers: dict[str, Any], tables: list[tuple[str, np.ndarray]]
) -> None:
    head = {"format": FORMAT, "version": VERSION, "kind": kind, **numbers}
    fields = head | {name: table.tolist() for name, table in tables}
    lines = (
        f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in fields.items()
    )
    out.write("{\n" + ",\n".join(lines) + "\n}\n")


def write_gene_model(out: TextIO, model: GeneModel) -> None:
    if isinstance(model, prokaryotes.ProkaryoteModel):
        numbers: dict[str, Any]
        kind, numbers = "prokaryote", {"gc": model.gc}
    else:
        kind, numbers = "eukaryote", {"weights": model.weights}
    _write(out, kind, {"genetic_code": model.genetic_code, **numbers}, list(model.tables.items()))


def write_builtin_models(out: TextIO, builtin: BuiltinModels) -> None:
    rounded = [(name, table.round(3)) for name, table in builtin.trends.items()]
    _write(out, "GC trends", {"genetic_code": BACTERIAL_CODE}, rounded)


@cache
def builtin_models() -> BuiltinModels:
    fields = json.loads(BUILTIN_FILE.read_text())
    return BuiltinModels(
        prokaryotes.Tables(**{name: np.array(fields[name]) for name in prokaryotes.SHAPES})
    )


def _tables(
    fields: dict[str, Any], shapes: Mapping[str, tuple[int, ...]], may_be_zero: tuple[str, ...] = ()
) -> dict[str, np.ndarray]:
    tables = {name: np.array(fields.get(name), float) for name in shapes}
    for name, table in tables.items():
        in_range = (table >= 0 if name in may_be_zero else table > 0) & (table <= 1)
        if (
            table.shape != shapes[name]
            or not in_range.all()
            or not np.allclose(table.sum(axis=-1), 1, atol=1e-3)
        ):
            raise ValueError(f"{name!r} is not a table of probabilities with shape {shapes[name]}")
    return tables


def _parse(fields: dict[str, Any]) -> GeneModel:
    if fields.get("version") != VERSION:
        raise ValueError(f"its version is {fields.get('version')}, not {VERSION}")
    code = genetic_code(fields.get("genetic_code")).number
    if fields.get("kind") == "prokaryote":
        if not 0 <= (gc := fields.get("gc", -1)) <= 1:
            raise ValueError("'gc' is not a fraction")
        tables = _tables(fields, prokaryotes.SHAPES, ("coding", "start_codons", "stop_codons"))
        return prokaryotes.ProkaryoteModel.of(code, gc, prokaryotes.Tables(**tables))
    if fields.get("kind") == "eukaryote":
        weights = {name: float(x) for name, x in dict(fields.get("weights", {})).items()}
        if weights.keys() != eukaryotes.HMM_WEIGHTS.keys() or not all(
            abs(x) < 1e6 for x in weights.values()
        ):
            raise ValueError("'weights' does not give a number for each part of the score")
        return eukaryotes.EukaryoteModel(code, _tables(fields, eukaryotes.SHAPES), weights)
    raise ValueError(f"its kind is {fields.get('kind')!r}")


def read_gene_model(file: InputFile) -> GeneModel:
    remedy = "give a file from `profhmm genes --save-model` or `profhmm train-genes`"
    if FORMAT.encode() not in file.head:
        raise InputError(f"{file.name}: not a gene model; {remedy}")
    try:
        return _parse(dict(json.loads(file.text())))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{file.name}: cannot use this gene model ({error}); {remedy}") from None


def load_gene_model(model: GeneModel | FilePath, code: int | None = None) -> GeneModel:
    """A model, its file, or the name of a shipped one. `code` is what the user asked for."""
    if isinstance(model, str | os.PathLike):
        is_name = model in NAMED_MODELS and not Path(model).is_file()
        if not is_name and str(model).isalpha() and not os.path.exists(model):
            raise InputError(
                f"{model}: there is no such file or shipped model; give {' or '.join(NAMED_MODELS)}"
                ", or a file from `profhmm train-genes`"
            )
        with InputFile(NAMED_MODELS[str(model)] if is_name else model) as file:
            model = read_gene_model(file)
    if code not in (None, model.genetic_code):
        raise OptionError(
            f"the genetic code is {code} but the model is for code {model.genetic_code}; "
            f"train a model with -g {code}, or leave out -g"
        )
    return model
