"""Scans in CSV and NumPy files, as points or as ranges."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from empvit.scans.scan import Scan, Skips
from empvit.scans.text_tables import parse_numbers, read_rows
from mmship.errors import UserError

_COLUMN = re.compile(r"(x|y|range|distance|angle|rssi|intensity|scan|time|point)s?(mm|cm|m|deg|degrees|rad|s)?")
_SYNONYMS = {"distance": "range", "intensity": "rssi"}
_UNITS = {"mm": 0.001, "cm": 0.01, "rad": 180 / np.pi}
_LONGEST_RANGE = 500.0  # metres; beyond any such scanner, so the values are in another unit


def _quantity(title: str) -> tuple[str, float] | None:
    """What a column holds, and the factor to metres or degrees: `X (mm)` gives x and 0.001."""
    match = _COLUMN.fullmatch(re.sub(r"[^a-z]", "", title.lower()))
    return (_SYNONYMS.get(match[1], match[1]), _UNITS.get(match[2], 1.0)) if match else None


def _scan(path: Path, columns: Mapping[str, np.ndarray], skips: Skips, field_of_view: float | None) -> Scan:
    time = float(columns["time"][0]) if "time" in columns and np.isfinite(columns["time"][0]) else None
    rssi = columns["rssi"] if "rssi" in columns and np.isfinite(columns["rssi"]).any() else None
    if "x" in columns and "y" in columns:
        scan = Scan.from_points(np.stack([columns["x"], columns["y"]], 1), rssi, time, columns.get("angle"))
        skips["point that is not a number"] += len(columns["x"]) - len(scan.ranges)
    else:
        angles = columns.get("angle")
        if angles is None:
            if field_of_view is None:
                raise UserError(f"{path}: has ranges but no angles; give the sweep's width with --field-of-view")
            angles = np.linspace(-field_of_view / 2, field_of_view / 2, len(columns["range"]))
        scan = Scan.from_ranges(angles, columns["range"], rssi, time)
    if len(scan.ranges) and np.median(scan.ranges) > _LONGEST_RANGE:
        raise UserError(f"{path}: the values are too large for metres; name their unit, as in x_mm or range_mm")
    return scan


def read_csv(path: Path, skips: Skips, field_of_view: float | None = None) -> Iterator[Scan]:
    """Columns x and y, or range with or without angle; optionally scan, time and rssi."""
    rows = read_rows(path)
    for start, (_, titles) in enumerate(rows[:20], 1):  # noqa: B007
        known = {found[0]: (index, found[1]) for index, title in enumerate(titles) if (found := _quantity(title))}
        if "range" in known or {"x", "y"} <= known.keys():
            break
    else:
        raise UserError(f"{path}: found no header with the columns x_m and y_m, or angle_deg and range_m")
    indices, factors = zip(*known.values(), strict=True)
    values = []
    for line, cells in rows[start:]:
        if len(cells) <= max(indices) or any(cells[len(titles) :]):
            raise UserError(f"{path}, line {line}: has {len(cells)} cells, but the header has {len(titles)}")
        values.append(parse_numbers(path, line, [cells[index] for index in indices]))
    table = np.reshape(values, (-1, len(known))) * factors
    groups = table[:, list(known).index("scan")] if "scan" in known else np.zeros(len(table))
    order = np.argsort(groups, kind="stable")
    for part in np.split(table[order], np.flatnonzero(np.diff(groups[order])) + 1):
        if len(part):
            yield _scan(path, dict(zip(known, part.T, strict=True)), skips, field_of_view)


def read_numpy(path: Path, skips: Skips, field_of_view: float | None = None) -> Iterator[Scan]:
    """Points (..., 2) or ranges, for one scan or a stack. An .npz names its arrays like CSV columns."""
    try:
        loaded = np.load(path, allow_pickle=False)
        named = (
            {"points" if loaded.shape[-1:] == (2,) else "ranges": loaded} if isinstance(loaded, np.ndarray) else loaded
        )
        arrays = {found[0]: named[title].astype(float) * found[1] for title in named if (found := _quantity(title))}
        if "point" in arrays:
            arrays["x"], arrays["y"] = np.moveaxis(arrays.pop("point"), -1, 0)
        if "time" in arrays:
            arrays["time"] = arrays["time"].reshape(-1, 1)
        stacks = np.broadcast_arrays(*map(np.atleast_2d, arrays.values()))
    except (ValueError, TypeError, EOFError, BadZipFile) as error:
        raise UserError(f"{path}: not a readable NumPy file of points or ranges") from error
    if not ("range" in arrays or {"x", "y"} <= arrays.keys()) or stacks[0].ndim != 2:
        raise UserError(f"{path}: expected points of shape ([scans,] N, 2) or ranges of shape ([scans,] N)")
    for rows in zip(*stacks, strict=True):
        yield _scan(path, dict(zip(arrays, rows, strict=True)), skips, field_of_view)
