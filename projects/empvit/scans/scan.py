"""One sweep of a laser scanner, whatever its source."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

Skips = Counter[str]
"""How often a reader left something out, by cause."""
OFFLINE, BLIND = "scanner_offline", "scanner_blind"
GAP_LABELS = (OFFLINE, BLIND)


@dataclass(frozen=True)
class Scan:
    """The valid first echoes, in the order of the sweep."""

    angles: np.ndarray
    """Degrees, as the source gives them."""
    ranges: np.ndarray
    """Metres."""
    points: np.ndarray
    """(echoes, 2) metres: x straight ahead, y to the left."""
    rssi: np.ndarray | None = None
    time: float | None = None
    """Seconds."""
    date: float | None = None
    """Unix seconds, if the source has a calendar."""
    fault: str | None = None
    """`scanner_blind` if its echoes cannot be trusted, or `scanner_offline` if it stands for a scan that never came."""

    @classmethod
    def offline(cls, time: float, date: float | None = None) -> Scan:
        return cls(np.empty(0), np.empty(0), np.empty((0, 2)), None, time, date, OFFLINE)

    @classmethod
    def from_ranges(
        cls,
        angles: np.ndarray,
        ranges: np.ndarray,
        rssi: np.ndarray | None = None,
        time: float | None = None,
        ahead: float = 0.0,
    ) -> Scan:
        """Ranges that are not positive and finite are no echo. `ahead` is the angle straight ahead."""
        valid = (ranges > 0) & np.isfinite(ranges) & np.isfinite(angles)
        angles, ranges = angles[valid], ranges[valid]
        bearings = np.radians(angles - ahead)
        points = np.stack([ranges * np.cos(bearings), ranges * np.sin(bearings)], 1)
        return cls(angles, ranges, points, None if rssi is None else rssi[valid], time)

    @classmethod
    def from_points(
        cls,
        points: np.ndarray,
        rssi: np.ndarray | None = None,
        time: float | None = None,
        angles: np.ndarray | None = None,
    ) -> Scan:
        """Points that are not finite, or lie at the scanner itself, are no echo."""
        valid = np.isfinite(points).all(1) & points.any(1)
        angles = bearings_of(points) if angles is None or np.isnan(angles[valid]).any() else angles
        return cls(
            angles[valid],
            np.hypot(*points[valid].T),
            points[valid],
            None if rssi is None else rssi[valid],
            time,
        )

    def lies_behind(self, first: Scan) -> bool:
        """Whether it could be a later echo of `first`: nearly all its echoes are on the same beams, and no nearer."""
        _, own, other = np.intersect1d(self.angles.round(2), first.angles.round(2), return_indices=True)
        return bool((self.ranges[own] >= first.ranges[other]).sum() >= 0.9 * len(np.unique(self.angles.round(2))))


def bearings_of(points: np.ndarray) -> np.ndarray:
    """Degrees from straight ahead, positive to the left."""
    return np.degrees(np.arctan2(points[:, 1], points[:, 0]))
