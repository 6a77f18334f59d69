"""Writes result tables."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from mmship.errors import UserError
from mmship.files import growing, replacing

Row = Sequence[Any]

_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?$)[-+=@\t\r]")


def _as_text(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_line(row: Row) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_as_text, row))
    return line.getvalue()


def _write_csv(file: IO[str], columns: Sequence[str], rows: Iterable[Row], flush: bool) -> None:
    writer, rows = csv.writer(file, lineterminator="\n"), iter(rows)
    first = list(islice(rows, 1))  # an input that fails at once leaves no header behind
    writer.writerow(columns)
    for row in chain(first, rows):
        writer.writerow(map(_as_text, row))
        if flush:
            file.flush()


def write_table(path: Path | None, columns: Sequence[str], rows: Iterable[Row], live: bool = False) -> None:
    """Write CSV or JSON by `path`'s extension, or CSV to standard output.

    The file appears only when it is whole. `live` CSV rows are written as they come instead.
    """
    if path is None:
        _write_csv(sys.stdout, columns, rows, live)
        return
    kind = path.suffix.lower()
    if kind not in (allowed := (".csv",) if live else (".csv", ".json")):
        raise UserError(f"{path}: the output's name must end in {' or '.join(allowed)}")
    if live:
        with growing(path, "x", encoding="utf-8", newline="") as file:
            _write_csv(file, columns, rows, flush=True)
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        if kind == ".json":
            json.dump([dict(zip(columns, row, strict=True)) for row in rows], file, indent=1, ensure_ascii=False)
        else:
            _write_csv(file, columns, rows, flush=False)
