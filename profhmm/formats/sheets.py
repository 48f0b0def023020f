"""Tables as spreadsheets save them: a header, then cells parted by tab, comma or semicolon."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping

from profhmm.core.errors import InputError
from profhmm.formats.files import InputFile

_HEADER_WITHIN = 30  # rows; a title or notes may stand above it


def _column_name(cell: str, synonyms: Mapping[str, str]) -> str:
    name = re.sub(r"[\s_-]+", "_", cell.strip("#* \t\xa0").lower())
    return synonyms.get(name, name)


def _rows(source: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{source}, line {reader.line_num}: {error}; check its quotes") from None


def _records(
    source: str,
    header: list[str],
    rows: Iterable[tuple[int, list[str]]],
    synonyms: Mapping[str, str],
) -> Iterator[tuple[str, dict[str, str]]]:
    for line, cells in rows:
        place = f"{source}, line {line}"
        filled = [cell for cell in cells if cell]
        if not filled or (filled == cells[:1] and cells[0].startswith("#")):
            continue
        if any(cells[len(header) :]):
            raise InputError(f"{place}: more cells than the header has; quote a cell's separators")
        if [_column_name(cell, synonyms) for cell in cells] != header:
            yield place, {n: cell for n, cell in zip(header, cells, strict=False) if n and cell}


def read_sheet(
    file: InputFile, required: set[str], synonyms: Mapping[str, str]
) -> list[tuple[str, dict[str, str]]]:
    """Each row's place, for messages, and its filled cells by column.

    The header is the first row that has the `required` columns, which also settles the separator.
    Column names are put in lower case with `_` for spaces, and then through `synonyms`.
    """
    text = file.text()
    for separator in "\t,;|":
        rows = _rows(file.name, text, separator)
        for _, (line, cells) in zip(range(_HEADER_WITHIN), rows, strict=False):
            header = [_column_name(cell, synonyms) for cell in cells]
            if required <= set(header):
                if twice := next((n for n in header if n and header.count(n) > 1), None):
                    raise InputError(
                        f"{file.name}, line {line}: two columns mean {twice}; drop one"
                    )
                return list(_records(file.name, header, rows, synonyms))
    raise InputError(
        f"{file.name}: no header names the columns {' and '.join(sorted(required))}; "
        "give a TSV or CSV file whose first row does"
    )
