"""What a perfect log of a simulated harbour would say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from empvit.simulator.beams import Beams
from empvit.simulator.layout import Layout
from empvit.simulator.scanner import cast_rays
from empvit.simulator.vessels import Vessel

_UNDER_WAY = 0.5  # m/s
_GLANCE = 0.25  # seconds between looks at a boat


@dataclass(frozen=True)
class TruePassing:
    situation: str
    kind: str
    time: float
    """Seconds, when the boat's centre is closest to the scanner."""
    start: float
    end: float
    """From when to when some of it is in the window and clear of the breakwaters."""
    direction: str
    """`left` is towards +y."""
    speed_ms: float
    """The median over the track sailed in view, so that a stop hardly counts."""
    length_m: float
    distance_m: float
    """Of its centre, at `time`."""


def true_passing(situation: str, boat: Vessel, layout: Layout) -> TruePassing:
    times = np.arange(*boat.span, 0.01)
    x, y = (np.interp(times, boat.course.times, axis) for axis in boat.course.positions.T)
    distances = np.hypot(x, y)
    start, end = _time_in_view(boat, layout)
    speeds = np.hypot(np.gradient(x, times), np.gradient(y, times))
    speeds = speeds[(times >= start) & (times <= end) & (speeds > _UNDER_WAY)]
    return TruePassing(
        situation=situation,
        kind=boat.hull.kind,
        time=float(times[distances.argmin()]),
        start=start,
        end=end,
        direction="left" if y[-1] > y[0] else "right",
        speed_ms=float(np.quantile(speeds, 0.5, weights=speeds, method="inverted_cdf")),
        length_m=boat.hull.length,
        distance_m=float(distances.min()),
    )


def _time_in_view(boat: Vessel, layout: Layout) -> tuple[float, float]:
    times = [time for time in boat.course.times.tolist() if layout.in_view(boat.outline_at(time)).any()]
    return times[0], times[-1]


def is_seen_well(boat: Vessel, others: Sequence[Vessel], layout: Layout, scenery: Beams) -> bool:
    """Whether, for a second in all, the whole boat is in view and 70% or more of its beams reach it."""
    seconds = 0.0
    for time in np.arange(*boat.span, _GLANCE).tolist():
        outline = boat.outline_at(time)
        if not layout.in_view(outline).all():
            continue
        beams = scenery.copy()
        for other in others:
            beams.add_outline(other.outline_at(time))
        ranges, _ = cast_rays(outline, beams.angles)
        if (ranges < beams.ranges).sum() >= 0.7 * np.isfinite(ranges).sum():
            seconds += _GLANCE
        if seconds >= 1:
            return True
    return False
