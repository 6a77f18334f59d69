"""What the scanner could see in one scan. It tells the end of a hull from the edge of a shadow."""

from dataclasses import dataclass

import numpy as np

from empvit.scans.scan import bearings_of
from empvit.tracking.site import Site, directions_of, is_in_front

_SECTORS = 720
_BEHIND = 0.5  # metres behind an echo at which its shadow begins


def horizon_of(points: np.ndarray) -> np.ndarray:
    """The nearest of `points` in each half degree."""
    horizon = np.full(_SECTORS, np.inf, np.float32)
    np.minimum.at(horizon, directions_of(points, _SECTORS), np.hypot(*points.T).astype(np.float32))
    return horizon


@dataclass(frozen=True)
class Sight:
    """Its methods take points (N, 2) in the site's frame. Its fields are in the scanner's."""

    time: float
    site: Site
    background: np.ndarray
    span: tuple[float, float]
    """The lowest and the highest bearing that ever gave an echo. Not every source names its field of view."""
    horizon: np.ndarray
    """`horizon_of` the foreground."""

    def covers(self, points: np.ndarray) -> np.ndarray:
        """Whether a place is watched when no boat is in the way."""
        own = self.site.to_scanner(points)
        bearings = bearings_of(own)
        in_span = (bearings >= self.span[0]) & (bearings <= self.span[1])
        return in_span & self.site.in_window(points) & is_in_front(own, self.background)

    def sees(self, points: np.ndarray) -> np.ndarray:
        """Whether a thing in a place would have been among this scan's foreground."""
        own = self.site.to_scanner(points)
        is_lit = np.hypot(*own.T) < self.horizon[directions_of(own, _SECTORS)] + _BEHIND
        return is_lit & self.site.in_window(points) & is_in_front(own, self.background)
