"""Scans in CSV and NumPy files, as points or as ranges."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from empvit.scans.columns import Column, best_columns
from empvit.scans.point_tables import PointTable
from empvit.scans.scan import Scan, Skips
from empvit.scans.text_tables import NumberedRow, parse_number, read_rows
from mmship.errors import UserError

_ARRAY_QUANTITIES = ("point", "x", "y", "range", "angle", "rssi", "time")
_DISPENSABLE = ("time", "echo", "elevation", "z")  # passed over if they hold text


def _holds_points(columns: Sequence[Column]) -> bool:
    quantities = {column.quantity for column in columns}
    return "range" in quantities or {"x", "y"} <= quantities


def _split_header(path: Path, rows: list[NumberedRow]) -> tuple[dict[int, Column], list[NumberedRow]]:
    """The known columns by index, and the rows of values."""
    for start, (_, header) in enumerate(rows[:20], 1):  # noqa: B007
        titles = header[1:] if header[0] in ("#", "%", "//") else header
        if _holds_points(list(best_columns(titles).values())):
            break
    else:
        raise UserError(f"{path}: found no header with the columns x_m and y_m, or angle_deg and range_m")
    body = [row for row in rows[start:] if row[1] != header]  # joined files repeat it
    columns = best_columns(titles)
    if body and not re.search(r"\d", "".join(body[0][1])):
        with_units = best_columns(f"{title} {unit}" for title, unit in zip(titles, body[0][1], strict=False))
        if any(column.factor and column.quantity != "scan" for column in with_units.values()):
            columns, body = columns | with_units, body[1:]
    last = max(columns)
    for line, cells in body:
        if len(cells) <= last or any(cells[len(titles) :]):
            raise UserError(f"{path}, line {line}: has {len(cells)} cells, but the header has {len(titles)}")
    return columns, body


def _unix_seconds(cell: str) -> float:
    time = datetime.fromisoformat(cell)
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def _read_column(path: Path, column: Column, index: int, rows: list[NumberedRow]) -> tuple[Column, np.ndarray] | None:
    cells = [row[index] for _, row in rows]
    numbers = [parse_number(cell) for cell in cells]
    if None not in numbers:
        return column, np.array(numbers)
    if numbers[0] is None and column.quantity == "scan":  # names, in the order of their first rows
        order = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
        return column, np.array([order[cell] for cell in cells], float)
    if numbers[0] is None and column.quantity == "time":
        with suppress(ValueError):
            return column._replace(factor=1), np.array([_unix_seconds(cell) for cell in cells])
    if numbers[0] is None and column.quantity in _DISPENSABLE:
        return None
    line, row = rows[numbers.index(None)]
    raise UserError(f"{path}, line {line}: {row[index]!r} is not a number, in the column {column.title!r}")


def read_csv(path: Path, skips: Skips, field_of_view: float | None = None) -> Iterator[Scan]:
    """Columns x and y, or range with or without angle; optionally scan, time, rssi, z and echo."""
    columns, rows = _split_header(path, read_rows(path))
    if rows:
        read = (
            _read_column(path, column, index, rows) for index, column in columns.items() if column.quantity != "point"
        )
        yield from PointTable(path, [found for found in read if found]).scans(skips, field_of_view)


def _load_arrays(path: Path) -> list[tuple[Column, np.ndarray]]:
    loaded = np.load(path, allow_pickle=False)
    named = {"points" if loaded.shape[-1:] == (2,) else "ranges": loaded} if isinstance(loaded, np.ndarray) else loaded
    arrays = []
    for column in best_columns(named).values():
        if column.quantity not in _ARRAY_QUANTITIES:
            continue
        values = named[column.title].astype(float)
        if column.quantity == "point":
            x, y = np.moveaxis(values, -1, 0)
            arrays += [(column._replace(quantity="x"), x), (column._replace(quantity="y"), y)]
        else:
            arrays.append((column, values.reshape(-1, 1) if column.quantity == "time" else values))
    return arrays


def read_numpy(path: Path, skips: Skips, field_of_view: float | None = None) -> Iterator[Scan]:
    """Points (..., 2) or ranges, for one scan or a stack. An .npz names its arrays like CSV columns."""
    try:
        arrays = _load_arrays(path)
        stacks = np.broadcast_arrays(*(np.atleast_2d(values) for _, values in arrays))
    except (ValueError, TypeError, EOFError, BadZipFile) as error:
        raise UserError(f"{path}: not a readable NumPy file of points or ranges") from error
    columns = [column for column, _ in arrays]
    if not _holds_points(columns) or stacks[0].ndim != 2:
        raise UserError(f"{path}: expected points of shape ([scans,] N, 2) or ranges of shape ([scans,] N)")
    if stacks[0].size:
        numbers = (Column("scan", "scan", None, 0), np.indices(stacks[0].shape)[0].ravel())
        table = PointTable(path, [*zip(columns, map(np.ravel, stacks), strict=True), numbers])
        yield from table.scans(skips, field_of_view)
