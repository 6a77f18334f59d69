"""Finds a boat that comes or goes in a recording without passing, even if it lies still for most of the time."""

from collections.abc import Sequence

import numpy as np

from empvit.scans.scan import Scan
from empvit.tracking.clusters import cut_boats
from empvit.tracking.passings import SHORTEST_BOAT
from empvit.tracking.site import Site, nearest_by_direction

_END_SCANS, _FEWEST_SCANS = 3, 5
_BOATS_SHARE = 0.6  # of the echoes that differ; scenery that comes into sight is many things


def staying_boat(scans: Sequence[Scan], site: Site, gap: float) -> list[tuple[Scan, np.ndarray]]:
    """The scans that show it, each with its points. Without a background, either end may be the one that lacks it."""
    parts = (scans, scans[:_END_SCANS], scans[-_END_SCANS:])
    learned = (site.with_background(nearest_by_direction(scan.points) for scan in part) for part in parts)
    for candidate in [site] if site.background_m else learned:
        seen = []
        for scan in scans:
            foreground = candidate.foreground(scan.points)
            for boat in cut_boats(foreground, gap)[:1]:
                if len(boat) > _BOATS_SHARE * len(foreground) and np.hypot(*np.ptp(boat, axis=0)) >= SHORTEST_BOAT:
                    seen.append((scan, boat))
        if len(seen) >= _FEWEST_SCANS:
            return seen
    return []
