"""Where a scanner stands: its mounting, the window to watch and the fixed background."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from empvit.scans.scan import bearings_of
from mmship.errors import UserError
from mmship.files import replacing

SITE_FILE = "site.json"
OPEN = 1000.0  # metres: the background where there is none
_MARGIN = 0.3  # metres in front of the background that still belong to it


def directions_of(points: np.ndarray, sectors: int = 360) -> np.ndarray:
    """The sector of the full circle that each point lies in, from straight ahead to the left."""
    return np.floor(bearings_of(points) * (sectors / 360)).astype(int) % sectors


def nearest_by_direction(points: np.ndarray, sectors: int = 360) -> np.ndarray:
    """(sectors,) the nearest echo in each."""
    nearest = np.full(sectors, OPEN, np.float32)
    np.minimum.at(nearest, directions_of(points, sectors), np.hypot(*points.T).astype(np.float32))
    return nearest


def scenery_of(sweeps: np.ndarray) -> np.ndarray:
    """From many scans' `nearest_by_direction`. A boat may hide the scenery up to three quarters of the time."""
    return np.sort(sweeps, axis=0)[int(0.75 * (len(sweeps) - 1))]


def keep_clear_of_edges(scenery: np.ndarray) -> np.ndarray:
    """An edge flickers between neighbouring directions, so the nearer one counts for both."""
    return np.minimum.reduce([np.roll(scenery, shift) for shift in (-1, 0, 1)])


def scenery_behind(background: np.ndarray) -> np.ndarray:
    """Undoes `keep_clear_of_edges`."""
    return np.maximum.reduce([np.roll(background, shift) for shift in (-1, 0, 1)])


def is_in_front(points: np.ndarray, background: np.ndarray | Sequence[float]) -> np.ndarray:
    return np.hypot(*points.T) < np.take(background, directions_of(points)) - _MARGIN


@dataclass(frozen=True)
class Site:
    """The window is in the site's frame, after the mounting; the background is in the scanner's."""

    range_m: tuple[float, float] = (0.3, 80.0)
    angle_deg: tuple[float, float] = (-180.0, 180.0)
    yaw_deg: float = 0.0
    """How far to the left of the site's straight ahead the scanner points."""
    tilt_deg: float = 0.0
    """How far it looks down."""
    upside_down: bool = False
    background_m: list[float] | None = None
    """The range of the fixed scenery in each degree, from straight ahead to the left."""
    ways: tuple[str, str] = ("left", "right")
    """The log's words for a boat that goes to the left and to the right, such as `in` and `out`."""

    def __post_init__(self) -> None:
        for name, (low, high) in (("range_m", self.range_m), ("angle_deg", self.angle_deg)):
            if not float(low) < float(high):
                raise UserError(f"{name} must run from low to high, not from {low} to {high}")
        if not (abs(self.tilt_deg) < 80 and abs(self.yaw_deg) <= 360):
            raise UserError(f"tilt must be within 80 and yaw within 360 degrees, not {self.tilt_deg}, {self.yaw_deg}")
        if self.background_m is not None and np.array(self.background_m, float).shape != (360,):
            raise UserError("background_m must hold 360 ranges")
        if isinstance(self.ways, str) or len({way for way in self.ways if isinstance(way, str) and way}) != 2:
            raise UserError(f"ways must be two different words, not {self.ways}")

    @classmethod
    def load(cls, path: Path) -> Site:
        try:
            return cls(**json.loads(path.read_bytes()))
        except (TypeError, ValueError) as error:
            raise UserError(f"{path}: not a usable site file: {error}") from error

    def save(self, path: Path) -> None:
        entries = ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in asdict(self).items())
        with replacing(path) as scratch:
            scratch.write_text(f"{{\n{entries}\n}}\n")

    def with_background(self, sweeps: Iterable[np.ndarray]) -> Site:
        """Learn it from many scans' `nearest_by_direction`."""
        background = keep_clear_of_edges(scenery_of(np.array(list(sweeps))))
        return replace(self, background_m=background.astype(float).round(2).tolist())

    @cached_property
    def _mounting(self) -> tuple[np.ndarray, np.ndarray]:
        """The matrix that levels the scanner's points and turns them into the site's frame, and its inverse."""
        level = np.diag([np.cos(np.radians(self.tilt_deg)), -1 if self.upside_down else 1])
        cos, sin = np.cos(np.radians(self.yaw_deg)), np.sin(np.radians(self.yaw_deg))
        matrix = level @ np.array([[cos, sin], [-sin, cos]])
        return matrix, np.linalg.inv(matrix)

    def from_scanner(self, points: np.ndarray) -> np.ndarray:
        return points @ self._mounting[0]

    def to_scanner(self, points: np.ndarray) -> np.ndarray:
        return points @ self._mounting[1]

    def in_window(self, points: np.ndarray) -> np.ndarray:
        ranges, past_start = np.hypot(*points.T), (bearings_of(points) - self.angle_deg[0]) % 360
        in_range = (ranges >= self.range_m[0]) & (ranges <= self.range_m[1])
        return in_range & (past_start <= self.angle_deg[1] - self.angle_deg[0])

    def foreground(self, points: np.ndarray) -> np.ndarray:
        """The points inside the window and in front of the background, in the site's frame."""
        if self.background_m is not None:
            points = points[is_in_front(points, self.background_m)]
        points = self.from_scanner(points)
        return points[self.in_window(points)]
