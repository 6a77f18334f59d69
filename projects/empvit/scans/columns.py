"""What a table's columns hold, and in which units."""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from empvit.scans.clouds import LONGEST_RANGE
from mmship.errors import UserError

_DEGREES = 180 / np.pi
# Each unit's spellings, and its factor to metres, degrees or seconds.
_METRE = "met(?:er|re)s?"
_LENGTHS = {f"m|{_METRE}": 1, f"cm|centi{_METRE}": 0.01, f"mm|milli{_METRE}": 0.001, "ft|feet": 0.3048}
_ANGLES = {"deg|degrees?": 1, "rad|radians?": _DEGREES, "mdeg": 0.001, "mrad": _DEGREES / 1000}
_SECOND = "s(?:ec|ecs|econds?)?"
_TIMES = {_SECOND: 1, f"(?:m|milli){_SECOND}": 1e-3, f"(?:u|micro){_SECOND}": 1e-6, f"(?:n|nano){_SECOND}": 1e-9}
_COUNTS = {"id|no|nr|num|number|idx|index|count|counter": 1}
_QUANTITIES: dict[str, tuple[list[str], Mapping[str, float]]] = {
    # Its names, the preferred one first, and its units.
    "x": (["x", "posx|pointx"], _LENGTHS),
    "y": (["y", "posy|pointy"], _LENGTHS),
    "z": (["z", "posz|pointz"], _LENGTHS),
    "point": (["point"], _LENGTHS),
    "range": (["range|distance", "dist"], _LENGTHS),
    "angle": (["angle", "azimuth|bearing|theta"], _ANGLES),
    "elevation": (["elevation"], _ANGLES),
    "time": (["time", "timestamp|stamp", "t"], _TIMES),
    "scan": (["scan", "sweep", "frame"], _COUNTS),
    "echo": (["echo"], _COUNTS),
    "rssi": (["rssi|intensity"], {}),
}
_FINEST_STEP = 0.04  # degrees; SICK's scanners go down to 1/24
_SLOWEST_SCAN = 5.0  # seconds; a thousandth of it is still faster than these scanners turn
_UNIX_SECONDS = (1e9, 4e9)


class Column(NamedTuple):
    title: str
    quantity: str
    factor: float | None
    """To metres, degrees or seconds; None if the title names no unit."""
    rank: int
    """The lowest is the best name for its quantity."""


@lru_cache(maxsize=1024)
def column_of(title: str) -> Column | None:
    """`X (mm)` gives x and 0.001."""
    word = re.sub(r"[^a-z]", "", re.sub("[µμ]", "u", title.lower()).replace("°", "deg"))
    for quantity, (names, units) in _QUANTITIES.items():
        for rank, name in enumerate(names):
            for unit, factor in (*units.items(), ("", None)):
                if re.fullmatch(f"(?:{name})s?(?:{unit})", word):
                    return Column(title, quantity, factor, rank)
    return None


def best_columns(titles: Iterable[str]) -> dict[int, Column]:
    """By index, the best named column of each quantity, and any that is named as well."""
    found = {index: column for index, title in enumerate(titles) if (column := column_of(title))}

    def order(column: Column) -> tuple[int, bool]:
        return column.rank, column.factor is None and column.quantity != "scan"

    return {
        index: column
        for index, column in found.items()
        if not any(other.quantity == column.quantity and order(other) < order(column) for other in found.values())
    }


def _typical_step(values: np.ndarray) -> float:
    steps = np.abs(np.diff(values))
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else 0.0


def angle_factor(path: Path, column: Column, angles: np.ndarray) -> float:
    """Angles of no named unit are radians if their step says so: a degree's is coarser, or rounder."""
    angles = angles[np.isfinite(angles)]
    if column.factor or not len(angles):
        return column.factor or 1.0
    if np.median(np.abs(angles)) > 360:
        raise UserError(f"{path}: the column {column.title!r} is too large for degrees; convert it to angle_deg")
    step = _typical_step(angles)
    halves = 2 * step * _DEGREES
    if np.abs(angles).max() > 6.3 or not step or (step >= _FINEST_STEP and abs(halves - round(halves)) > 0.02):
        return 1.0
    _tell(path, column, "radians", "angle_rad or angle_deg")
    return _DEGREES


def time_factor(path: Path, column: Column, times: np.ndarray) -> float:
    """Of seconds and their thousandths, only one unit gives a scanner's rate. `times` has one value a scan."""
    step, (early, late) = _typical_step(times), _UNIX_SECONDS
    if column.factor or step < _SLOWEST_SCAN or (early < times[0] < late and step < 1000):
        return column.factor or 1.0
    for factor, unit in ((1e-3, "milliseconds"), (1e-6, "microseconds"), (1e-9, "nanoseconds")):
        if step * factor < _SLOWEST_SCAN:
            _tell(path, column, unit, "time_s or time_ms")
            return factor
    raise UserError(f"{path}: the unit of the column {column.title!r} is in doubt; name it, as in time_s or time_ms")


def check_lengths(path: Path, columns: list[Column], values: np.ndarray) -> None:
    """Refuse lengths that no scanner would measure. `values` is (rows, columns), in metres."""
    values = values[np.isfinite(values).all(1) & values.any(1)]
    if not len(values):
        return
    ranges, factors = np.linalg.norm(values, axis=1), {column.factor for column in columns}
    # Whole numbers over 100 are centimetres or millimetres: a scanner resolves far less than a metre.
    longest = 100 if factors == {None} and (values == values.round()).all() else LONGEST_RANGE
    if np.median(ranges) > longest:
        doubt = "too large for metres"
    elif ranges.max() < 0.1 and factors - {None, 1}:
        doubt = "too small for the unit in the title"
    elif None in factors and factors - {None, 1}:
        doubt = "not titled with the same unit"
    else:
        return
    titles = " and ".join(repr(column.title) for column in columns)
    raise UserError(f"{path}: the values in {titles} are {doubt}; name their unit, as in x_mm or range_m")


def _tell(path: Path, column: Column, unit: str, examples: str) -> None:
    print(
        f"mmship: {path}: took the column {column.title!r} for {unit}; a title like {examples} sets the unit",
        file=sys.stderr,
    )
