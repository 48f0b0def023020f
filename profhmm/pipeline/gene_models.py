"""Gene models that the workflow trains or adapts.

Each has a folder with the model or, if its input was broken, with the reason. The job succeeds
either way, so that only the samples that need the model fail.
"""

from pathlib import Path

from profhmm.core.errors import InputError, OptionError
from profhmm.formats.files import open_output

_MODEL, _FAULT = "model.json", "fault.txt"


def usable_model(model: str | None) -> str | None:
    """The file in one of these folders; any other file or name stays as it is."""
    if model and Path(model, _FAULT).exists():
        raise InputError(Path(model, _FAULT).read_text(encoding="utf-8"))
    return str(Path(model, _MODEL)) if model and Path(model, _MODEL).exists() else model


def learn_gene_model(
    sequences: Path,
    folder: Path,
    gff: Path | None,
    init: str | None,
    genetic_code: int | None,
    cpu: int | None,
) -> None:
    from profhmm.api.train_genes import train_genes

    folder.mkdir(parents=True, exist_ok=True)
    try:
        train_genes(
            sequences,
            gff=gff,
            init=usable_model(init),
            genetic_code=genetic_code,
            output=folder / _MODEL,
            cpu=cpu,
        )
    except (InputError, OptionError) as error:
        with open_output(folder / _FAULT) as out:
            out.write(str(error))
