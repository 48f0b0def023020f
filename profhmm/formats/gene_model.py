"""Gene models as JSON: a format name, a version, a kind, a genetic code and named tables."""

import json
from functools import cache
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from profhmm.core.errors import InputError
from profhmm.core.genetic_codes import genetic_code
from profhmm.formats.files import InputFile
from profhmm.genes.prokaryotes import model as prokaryotes
from profhmm.genes.prokaryotes.builtin import BACTERIAL_CODE, BuiltinModels

FORMAT, VERSION = "profhmm gene model", 1
SHIPPED = Path(__file__).parents[1] / "genes" / "models"
BUILTIN_FILE = SHIPPED / "prokaryotes.json"
GeneModel = prokaryotes.ProkaryoteModel


def _write(
    out: TextIO, kind: str, numbers: dict[str, float], tables: list[tuple[str, np.ndarray]]
) -> None:
    head = {"format": FORMAT, "version": VERSION, "kind": kind, **numbers}
    fields = head | {name: table.tolist() for name, table in tables}
    lines = (
        f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in fields.items()
    )
    out.write("{\n" + ",\n".join(lines) + "\n}\n")


def write_gene_model(out: TextIO, model: GeneModel) -> None:
    _write(
        out,
        "prokaryote",
        {"genetic_code": model.genetic_code, "gc": model.gc},
        model.tables.items(),
    )


def write_builtin_models(out: TextIO, builtin: BuiltinModels) -> None:
    rounded = [(name, table.round(3)) for name, table in builtin.trends.items()]
    _write(out, "GC trends", {"genetic_code": BACTERIAL_CODE}, rounded)


@cache
def builtin_models() -> BuiltinModels:
    fields = json.loads(BUILTIN_FILE.read_text())
    return BuiltinModels(
        prokaryotes.Tables(**{name: np.array(fields[name]) for name in prokaryotes.SHAPES})
    )


def _table(fields: dict[str, Any], name: str, shape: tuple[int, ...]) -> np.ndarray:
    table = np.array(fields.get(name), float)
    if table.shape != shape or not (table >= 0).all() or not np.allclose(table.sum(axis=-1), 1):
        raise ValueError(f"{name!r} is not a table of probabilities with shape {shape}")
    return table


def read_gene_model(file: InputFile) -> GeneModel:
    remedy = "give a file from `profhmm genes --save-model` or `profhmm train-genes`"
    if FORMAT.encode() not in file.head:
        raise InputError(f"{file.name}: not a gene model; {remedy}")
    try:
        fields = dict(json.loads(file.text()))
        if fields.get("version") != VERSION:
            raise ValueError(f"its version is {fields.get('version')}, not {VERSION}")
        code = genetic_code(fields.get("genetic_code")).number
        if fields.get("kind") != "prokaryote":
            raise ValueError(f"its kind is {fields.get('kind')!r}")
        if not 0 <= (gc := fields.get("gc", -1)) <= 1:
            raise ValueError("'gc' is not a fraction")
        tables = {name: _table(fields, name, shape) for name, shape in prokaryotes.SHAPES.items()}
        return prokaryotes.ProkaryoteModel(code, gc, prokaryotes.Tables(**tables))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{file.name}: cannot use this gene model ({error}); {remedy}") from None
