"""Tells from its echoes that a scanner cannot see the water: fog, a bag over it, or spray on its window."""

from collections import deque

import numpy as np

from empvit.scans.scan import Scan
from empvit.tracking.site import Site, directions_of, nearest_by_direction, scenery_behind, scenery_of

_CHECK_EVERY = 0.199  # seconds
_COVER_METRES, _COVER_DEGREES = 1.0, 90  # no boat comes so near over so wide an angle
_CLOSE, _FAR, _OPEN = 2.0, 5.0, 500.0  # metres; scenery nearer than _FAR shows even in fog
_LEAST_SHARE = 0.1
# Degrees of far scenery that are needed to miss it. What is learned here could be a boat that then leaves.
_FEWEST_OF_A_SITE, _FEWEST_LEARNED = 10, 60
_LEARN_EVERY, _SWEEPS, _RELEARN_SWEEPS = 1.0, 600, 5


class Blindness:
    """The tracker's background forgets scenery that fades, so this keeps the site's, or learns its own."""

    def __init__(self, site: Site) -> None:
        self._scenery, self._degrees = np.full(360, np.inf), 0
        self._sweeps: deque[np.ndarray] | None = None if site.background_m else deque(maxlen=_SWEEPS)
        self._checked = self._learned = -np.inf
        self._is_blind, self._count = False, 0
        if site.background_m:
            self._know(scenery_behind(np.array(site.background_m)), _FEWEST_OF_A_SITE)

    def is_blind(self, scan: Scan, time: float) -> bool:
        if not 0 <= time - self._checked < _CHECK_EVERY:
            self._checked, self._is_blind = time, self._judge(scan)
            if not self._is_blind and not 0 <= time - self._learned < _LEARN_EVERY:
                self._learn(scan, time)
        return self._is_blind

    def _know(self, scenery: np.ndarray, fewest: int) -> None:
        degrees = int(((scenery > _FAR) & (scenery < _OPEN)).sum())
        self._scenery, self._degrees = scenery, degrees if degrees >= fewest else 0

    def _learn(self, scan: Scan, time: float) -> None:
        if self._sweeps is None:
            return
        self._sweeps.append(nearest_by_direction(scan.points))
        self._learned, self._count = time, self._count + 1
        # Sorting ten minutes of sweeps is slow, and the scenery changes less the more there are.
        if self._count % (_RELEARN_SWEEPS if self._count < 60 else 60) == 0:
            self._know(scenery_of(np.array(self._sweeps)), _FEWEST_LEARNED)

    def _judge(self, scan: Scan) -> bool:
        ranges, steps = scan.ranges, np.abs(np.diff(scan.angles))
        step = steps.min(initial=1.0, where=steps > 0.01)  # degrees that each echo stands for
        covered = np.count_nonzero(ranges < _COVER_METRES)
        if covered * step >= _COVER_DEGREES and len(ranges) - covered < _LEAST_SHARE / 2 * covered:
            return True
        if not self._degrees:
            return False  # open water gives no echo either
        scenery = self._scenery[directions_of(scan.points)]
        # A boat that hides the scenery is solid. Fog's echoes jump from beam to beam.
        is_smooth = np.abs(np.diff(ranges)) < 0.03 * ranges[1:]
        is_seen = ranges > 0.9 * scenery
        is_seen[1:-1] |= is_smooth[1:] & is_smooth[:-1]
        seen = np.count_nonzero(is_seen & (ranges > _CLOSE) & (scenery > _FAR))
        return bool(seen * step < _LEAST_SHARE * self._degrees)
