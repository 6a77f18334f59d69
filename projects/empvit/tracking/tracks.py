"""One thing on the water, followed as a box that moves along its own axis."""

import math
from collections import deque
from statistics import median
from typing import NamedTuple
from weakref import WeakSet

import numpy as np

from empvit.tracking.sight import Sight

_PROBE_ANGLE, _PROBE_METRES = np.radians(1), (0.6, 2.0)  # how far beyond an end the water must be in sight
_PROBES = np.array([0.25, 0.6, 1.0])
_COURSE_METRES = 8.0  # of travel, over which the axis follows a turn
_BASELINE_SECONDS = 0.7  # between the two scans that a speed is taken from
_SPEED_SECONDS = 1.5
_SHRINK = np.array([1.0, 0.3])  # metres a second, in length and width, if less is seen than before
_AT_REST = 0.15  # metres a second
_MOST_SIGHTINGS = 4000


class Sighting(NamedTuple):
    sight: Sight
    points: np.ndarray

    @property
    def time(self) -> float:
        return self.sight.time

    def ends(self, axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The last and the first point along `axis`, and whether open water is seen beyond each."""
        along = self.points @ axis
        ends = self.points[[along.argmin(), along.argmax()]]
        # Far off and at a slant, the beams land far apart, and the last echo may be well short of a shadow.
        offsets = np.maximum(np.abs(ends @ (axis[1], -axis[0])), 1e-3)
        reach = np.clip(_PROBE_ANGLE * (ends**2).sum(1) / offsets, *_PROBE_METRES) * (-1, 1)
        beyond = ends[:, None] + np.outer(reach, _PROBES)[..., None] * axis
        return ends, self.sight.sees(beyond.reshape(-1, 2)).reshape(2, -1).all(1)


def _best_end(ends: np.ndarray, is_clear: np.ndarray, axis: np.ndarray) -> int | None:
    """The clear end that faces the scanner more. The other may be only the turn of the hull's side."""
    facing = int(ends.sum(0) @ axis < 0)
    return next((end for end in (facing, 1 - facing) if is_clear[end]), None)


class Track:
    """The middle of the echoes wanders as shadows cross a boat, so its motion is taken from its ends."""

    def __init__(self, sighting: Sighting) -> None:
        self.sightings: deque[Sighting] = deque(maxlen=_MOST_SIGHTINGS)
        self.centre, self.size, self.axis = sighting.points.mean(0), np.zeros(2), np.array([0.0, 1.0])
        self.speed: float | None = None
        """Along the axis, so it may be negative."""
        self.born = self.seen = self.time = sighting.time
        self.seen_at = self.centre
        self.missed = 0.0
        """Seconds since it was seen in which nothing could have hidden it."""
        self.apart_from: WeakSet[Track] = WeakSet()
        self._mean, self._scatter = self.centre, np.zeros((2, 2))
        self._speeds: deque[tuple[float, float]] = deque()
        self.add(sighting)

    @property
    def frame(self) -> np.ndarray:
        """Its columns are the axis and the direction across it."""
        return np.array([[self.axis[0], -self.axis[1]], [self.axis[1], self.axis[0]]])

    @property
    def velocity(self) -> np.ndarray:
        return self.axis * (self.speed or 0.0)

    @property
    def is_at_rest(self) -> bool:
        return self.speed is not None and abs(self.speed) < _AT_REST

    def move_to(self, time: float) -> None:
        self.centre, self.time = self.centre + self.velocity * (time - self.time), time

    def outside(self, points: np.ndarray) -> np.ndarray:
        """(N, 2) metres by which points lie outside the box, along it and across it."""
        return np.maximum(np.abs((points - self.centre) @ self.frame) - self.size / 2, 0)

    def add(self, sighting: Sighting) -> None:
        elapsed = sighting.time - self.seen
        self._turn(sighting.points, elapsed)
        ends, is_clear = sighting.ends(self.axis)
        self._fit_box(sighting.points, _best_end(ends, is_clear, self.axis), bool(is_clear.all()), elapsed)
        self._measure_speed(sighting.time, ends, is_clear)
        self.seen, self.seen_at, self.missed = sighting.time, self.centre, 0.0
        if not self.is_at_rest or sighting.time - self.sightings[-1].time >= _BASELINE_SECONDS:
            self.sightings.append(sighting)

    def absorb(self, other: Track) -> None:
        """Take over another track of the same thing. This one must have been seen no earlier."""
        if other.seen == self.seen:
            corners = other.centre + (np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]) * other.size / 2) @ other.frame.T
            local = np.vstack([(corners - self.centre) @ self.frame, -self.size / 2, self.size / 2])
            self.centre = self.centre + self.frame @ (local.min(0) + local.max(0)) / 2
            self.size = np.ptp(local, axis=0)
        by_time = {sighting.time: sighting for sighting in self.sightings}
        for sight, points in other.sightings:
            own = by_time.get(sight.time)
            by_time[sight.time] = Sighting(sight, np.vstack([own.points, points]) if own else points)
        self.sightings = deque((by_time[time] for time in sorted(by_time)), _MOST_SIGHTINGS)
        self.born = min(self.born, other.born)

    def _turn(self, points: np.ndarray, elapsed: float) -> None:
        """A boat's echoes sweep a strip of water. The axis is that of the strip's last few metres."""
        share = max(1 / (len(self.sightings) + 1), min(abs(self.speed or 0) * elapsed / _COURSE_METRES, 0.5))
        mean = points.mean(0)
        offsets, step = points - mean, mean - self._mean
        scatter = offsets.T @ offsets / len(points) + (1 - share) * np.outer(step, step)
        self._mean, self._scatter = self._mean + share * step, (1 - share) * self._scatter + share * scatter
        (xx, xy), (_, yy) = self._scatter
        angle = math.atan2(2 * xy, xx - yy) / 2
        axis = np.array([math.cos(angle), math.sin(angle)])
        self.axis = axis if axis @ self.axis >= 0 else -axis

    def _fit_box(self, points: np.ndarray, end: int | None, is_whole: bool, elapsed: float) -> None:
        frame = self.frame
        local = (points - self.centre) @ frame
        low, high = local.min(0), local.max(0)
        self.size = np.maximum(high - low, self.size - is_whole * _SHRINK * min(elapsed, 1))
        least, most = high - self.size / 2, low + self.size / 2  # the shifts at which the box holds every point
        shift = np.minimum(np.maximum(least, 0), most)
        if end is not None:
            shift[0] = least[0] if end else most[0]
        self.centre = self.centre + frame @ shift

    def _measure_speed(self, time: float, ends: np.ndarray, is_clear: np.ndarray) -> None:
        if not self.sightings:
            return
        old_enough = (seen for seen in reversed(self.sightings) if time - seen.time >= _BASELINE_SECONDS)
        earlier = next(old_enough, self.sightings[0])
        earlier_ends, was_clear = earlier.ends(self.axis)
        if (end := _best_end(ends, is_clear & was_clear, self.axis)) is None:
            return
        self._speeds.append((time, float((ends[end] - earlier_ends[end]) @ self.axis / (time - earlier.time))))
        while time - self._speeds[0][0] > _SPEED_SECONDS:
            self._speeds.popleft()
        self.speed = median(speed for _, speed in self._speeds)
