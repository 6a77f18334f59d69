"""From columns of points or ranges to scans. Columns that say the same thing must agree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from empvit.scans.clouds import plane_points
from empvit.scans.columns import Column, angle_factor, check_lengths, time_factor
from empvit.scans.scan import Scan, Skips, bearings_of
from empvit.scans.sweeps import scan_starts
from mmship.errors import UserError

_AGREEING_SHARE = 0.9
_ANGLE_TOLERANCE = 2.0  # degrees


class PointTable:
    """Holds one column for each quantity: lengths in metres, angles in degrees, and times as written."""

    def __init__(self, path: Path, columns: Sequence[tuple[Column, np.ndarray]]) -> None:
        self.path = path
        self.columns: dict[str, Column] = {}
        self.values: dict[str, np.ndarray] = {}
        for column, written in columns:
            self._add(column, written)
        if "echo" in self.values and np.isfinite(echoes := self.values["echo"]).any():
            self.values = {name: values[~(echoes > np.nanmin(echoes))] for name, values in self.values.items()}
        if "elevation" in self.values and np.ptp(np.nan_to_num(self.values["elevation"])) > _ANGLE_TOLERANCE:
            raise UserError(f"{path}: by {self._titles('elevation')}, it has several layers; keep the rows of one")
        has_points = {"x", "y"} <= self.values.keys()
        if has_points and "range" in self.values:  # an exporter may leave x and y unfilled
            has_points = bool(np.nan_to_num([self.values["x"], self.values["y"]]).any())
        self.points = self._points() if has_points else None
        if self.points is None:
            check_lengths(path, [self.columns["range"]], self.values["range"][:, None])
        else:
            self._check_points(self.points)

    def _add(self, column: Column, written: np.ndarray) -> None:
        name = column.quantity
        factor = angle_factor(self.path, column, written) if name == "angle" else column.factor or 1
        values = written if name == "time" else written * factor
        is_repeated = name in self.values and name in ("x", "y", "z", "range", "angle")
        if is_repeated and not _values_agree(self.values[name], values):
            raise UserError(f"{self.path}: the column {column.title!r} contradicts {self._titles(name)}; keep one")
        self.columns[name], self.values[name] = column, values

    def _titles(self, *names: str) -> str:
        return ", ".join(repr(self.columns[name].title) for name in names if name in self.columns)

    def _points(self) -> np.ndarray:
        points = np.stack([self.values["x"], self.values["y"]], 1)
        check_lengths(self.path, [self.columns["x"], self.columns["y"]], points)
        if "z" not in self.values:
            return points
        return plane_points(self.path, np.column_stack([points, self.values["z"]]))

    def _check_points(self, points: np.ndarray) -> None:
        distances, wrong = np.hypot(*points.T), None
        if "range" in self.values:
            slant = np.hypot(distances, self.values.get("z", 0))
            if not any(_values_agree(self.values["range"], lengths) for lengths in (distances, slant)):
                wrong = "range"
        if "angle" in self.values and not wrong:
            has_echo = distances > 0
            wrong = None if _angles_agree(self.values["angle"][has_echo], bearings_of(points[has_echo])) else "angle"
        if wrong:
            raise UserError(
                f"{self.path}: the columns {self._titles('x', 'y')} contradict the column {self._titles(wrong)}; "
                "name each one's unit, or remove the wrong ones"
            )

    def _bearings(self) -> np.ndarray | None:
        if self.points is None:
            return self.values.get("angle")
        return np.where(self.points.any(1), bearings_of(self.points), np.nan)

    def _rows_by_scan(self) -> list[np.ndarray]:
        numbers = self.values.get("scan")
        # A column such as frame_id may be the same throughout, and then says nothing.
        if numbers is None or (self.columns["scan"].rank and (numbers == numbers[0]).all()):
            rows = np.arange(len(self.values["range" if self.points is None else "x"]))
            return np.split(rows, scan_starts(len(rows), self._bearings(), self.values.get("time")))
        order = np.argsort(numbers, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)

    def _scan(self, rows: np.ndarray, skips: Skips, field_of_view: float | None) -> Scan:
        rssi, angles = (self.values[name][rows] if name in self.values else None for name in ("rssi", "angle"))
        rssi = rssi if rssi is not None and np.isfinite(rssi).any() else None
        if self.points is not None:
            skips["point that is not a number"] += int((~np.isfinite(self.points[rows]).all(1)).sum())
            return Scan.from_points(self.points[rows], rssi, None, angles)
        if angles is None:
            if field_of_view is None:
                raise UserError(f"{self.path}: has ranges but no angles; give the sweep's width with --field-of-view")
            angles = np.linspace(-field_of_view / 2, field_of_view / 2, len(rows))
        return Scan.from_ranges(angles, self.values["range"][rows], rssi)

    def scans(self, skips: Skips, field_of_view: float | None) -> Iterator[Scan]:
        parts, times = self._rows_by_scan(), None
        if "time" in self.values:
            times = self.values["time"][[rows[0] for rows in parts]]
            times = times * time_factor(self.path, self.columns["time"], times)
        for index, rows in enumerate(parts):
            scan = self._scan(rows, skips, field_of_view)
            yield replace(scan, time=float(times[index])) if times is not None and np.isfinite(times[index]) else scan


def _values_agree(first: np.ndarray, second: np.ndarray) -> bool:
    both = np.isfinite(first) & np.isfinite(second) & (first != 0) & (second != 0)
    return bool(np.isclose(first[both], second[both], rtol=0.02, atol=0.1).sum() >= _AGREEING_SHARE * both.sum())


def _angles_agree(angles: np.ndarray, bearings: np.ndarray) -> bool:
    """A source's angles may start anywhere, and run either way."""
    for sense in (1, -1):
        turns = np.exp(1j * np.radians(sense * angles - bearings))
        turns = turns[np.isfinite(turns)]
        errors = np.abs(np.angle(turns * turns.sum().conjugate(), deg=True))
        if (errors < _ANGLE_TOLERANCE).sum() >= _AGREEING_SHARE * len(errors):
            return True
    return False
