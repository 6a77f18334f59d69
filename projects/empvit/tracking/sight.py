"""What the scanner could see in one scan. It tells the end of a hull from the edge of a shadow."""

from dataclasses import dataclass

import numpy as np

from empvit.scans.scan import Scan, bearings_of
from empvit.tracking.clusters import beam_step
from empvit.tracking.site import OPEN, Site, directions_of, is_in_front, nearest_by_direction

_SECTORS = 720
_BEHIND = 0.5  # metres behind an echo at which its shadow begins


def horizon_of(scan: Scan, foreground: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How far the beam got in each half degree. Lone echoes count: a surface at a slant gives only those."""
    horizon = nearest_by_direction(foreground, _SECTORS)
    if scan.fault:
        horizon[:] = 0
    elif beam_step(scan.angles) <= 360 / _SECTORS:
        # A black or slanting surface gives no echo, but it gives itself away by hiding the scenery.
        is_silent = np.bincount(directions_of(scan.points, _SECTORS), minlength=_SECTORS) == 0
        horizon[is_silent & np.repeat(background < OPEN, _SECTORS // 360)] = 0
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
