"""Which of the boats that move in view count as passing, so that each is counted once."""

import numpy as np

from empvit.scans.scan import bearings_of
from empvit.tracking.sight import Sight

_STEP = 0.25  # metres
_WIDE_SWEEP = 60.0  # degrees
_LONG_APPROACH = 1.5  # the farthest range over the nearest


def _stops_short(place: np.ndarray, onward: np.ndarray, length: float, sight: Sight) -> bool:
    """Whether a track breaks off while its lane still leads on towards the scanner, over water that is in sight."""
    to_abeam = -place @ onward
    if to_abeam <= 0:
        return False
    lane = place + np.outer(np.arange(length / 2, to_abeam + length, _STEP), onward)
    return bool(_STEP * (sight.covers(lane) & sight.sees(lane)).sum() >= min(0.75 * length, 3.0))


def _crosses_the_view(path: np.ndarray, sight: Sight) -> bool:
    """Whether a boat does more than cut a corner of the view, as on its way to a berth there."""
    ranges, bearings = np.hypot(*path.T), np.unwrap(bearings_of(path), period=360)
    if np.ptp(bearings) >= _WIDE_SWEEP or ranges.max() >= _LONG_APPROACH * ranges.min():
        return True
    turns = np.radians(np.arange(*sight.site.angle_deg, 0.5))
    is_open = sight.covers(np.median(ranges) * np.stack([np.cos(turns), np.sin(turns)], 1))
    off_middle = (bearings - np.degrees(np.median(turns[is_open] if is_open.any() else turns)) + 180) % 360 - 180
    return bool(off_middle.min() <= 0 <= off_middle.max())


def goes_by(path: np.ndarray, headings: np.ndarray, length: float, first: Sight, last: Sight) -> bool:
    """False for a boat that berths or sets off short of the scanner, or that goes by it in another log.

    `headings` are those at the first and the last place of `path`.
    """
    if _stops_short(path[0], -headings[0], length, first) or _stops_short(path[-1], headings[1], length, last):
        return False
    return _crosses_the_view(path, last)
