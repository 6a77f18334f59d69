"""Gives each scan's clusters to the tracks, and starts, joins and ends tracks."""

from itertools import combinations

import numpy as np

from empvit.tracking.sight import Sight
from empvit.tracking.tracks import Sighting, Track

_GATE = np.array([1.0, 0.5])  # metres outside a box, along it and across it, that still belong to it
_PARTED = 2.0  # metres of open water that part one track into two
_SMALLEST_START = 0.5  # metres across; birds get no track
_SETTLED_SECONDS = 1.0  # until a track's speed is good enough to compare
_LOST_SECONDS, _GONE_SECONDS, _HIDDEN_SECONDS = 3.0, 1.0, 120.0
_LANE_METRES, _LANE_STEP = 80.0, 0.25
_HIDING_SHARE = 0.6  # of a boat's length that a shadow needs to hide it


def _longest_run(flags: np.ndarray) -> int:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return int((edges[1::2] - edges[::2]).max(initial=0))


def _has_settled(track: Track) -> bool:
    return track.speed is not None and track.seen - track.born >= _SETTLED_SECONDS


def _misfits(track: Track, points: np.ndarray, starts: np.ndarray, interval: float, leap: float) -> np.ndarray:
    """How badly each cluster fits a track; infinite if the cluster does not touch it."""
    outside = track.outside(points)
    gate = _GATE + np.array([0.3, 0.1]) * abs(track.speed or 0) * interval
    if track.speed is None and track.time - track.seen <= interval:
        gate = gate + leap * np.array([1, 0.5])
    touches = np.logical_or.reduceat((outside <= gate).all(1), starts)
    misfits = np.add.reduceat((outside / _GATE).max(1), starts) / np.diff(starts, append=len(points))
    # A boat under way keeps its echoes where it passes a splash, a bird or a moored boat.
    is_under_way = _has_settled(track) and not track.is_at_rest
    return np.where(touches, misfits + (0 if is_under_way else 0.5) + 0.01 / (1 + track.size[0]), np.inf)


def _part(track: Track, clusters: list[np.ndarray], sight: Sight) -> list[list[np.ndarray]]:
    """The clusters in groups with open water between them. The first group is the longest."""
    if len(clusters) < 2:
        return [clusters]
    clusters = sorted(clusters, key=lambda cluster: (cluster @ track.axis).min())
    groups: list[list[np.ndarray]] = []
    front = np.zeros(2)
    for cluster in clusters:
        along = cluster @ track.axis
        if not groups or _is_open_water(front, cluster[along.argmin()], track.axis, sight):
            groups.append([])
        if not groups[-1] or along.max() > front @ track.axis:
            front = cluster[along.argmax()]
        groups[-1].append(cluster)
    return sorted(groups, key=lambda group: -np.ptp(np.vstack(group) @ track.axis))


def _is_open_water(start: np.ndarray, stop: np.ndarray, axis: np.ndarray, sight: Sight) -> bool:
    is_grazing = abs(start @ axis) > 0.85 * np.hypot(*start)  # a hull's side gives few echoes then
    if (stop - start) @ axis <= _PARTED or is_grazing:
        return False
    return bool(sight.sees(np.linspace(start, stop, 9)[1:-1]).all())


def _are_apart(one: Track, other: Track) -> bool:
    """Whether open water shows between two tracks in one lane. They stay two, even if one catches the other up."""
    along, across = np.abs((one.centre - other.centre) @ one.frame) - (one.size + other.size) / 2
    if across > _GATE[1] or not _PARTED < along < 3 * _PARTED:
        return False
    axis = one.axis * np.sign((other.centre - one.centre) @ one.axis)
    start, stop = one.centre + axis * one.size[0] / 2, other.centre - axis * other.size[0] / 2
    return _is_open_water(start, stop, axis, one.sightings[-1].sight)


def _are_one(seen: Track, other: Track) -> bool:
    """Whether `other` is a part of the same boat or tow, or the same boat before it went into a shadow."""
    unseen = seen.seen - other.seen
    if unseen > 0 and other.seen > seen.born + _SETTLED_SECONDS:
        unseen = 0  # they were seen side by side, so only touching can join them
    if unseen > 0 and (seen.centre - other.seen_at) @ seen.velocity < -abs(seen.speed or 0) * other.size[0]:
        return False  # it is behind the place where the other was lost
    speed = max(abs(seen.speed or 0), abs(other.speed or 0))
    drift = min(0.5 * speed * unseen, speed * unseen / 4 + 8)
    longer = max(seen, other, key=lambda track: track.size[0])
    apart = np.abs((seen.centre - other.centre) @ longer.frame) - (seen.size + other.size) / 2
    reach = -min(seen.size[0], other.size[0]) / 2 if other in seen.apart_from else _GATE[0] + drift
    if apart[0] > reach or apart[1] > _GATE[1] + min(0.1 * drift, 1.5):
        return False
    return bool(np.hypot(*(seen.velocity - other.velocity)) < 0.3 + min(0.2 + 0.1 * unseen, 0.7) * speed)


class Tracker:
    """Feed it the scans in order. It returns each track when it has ended."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._time: float | None = None

    def step(self, sight: Sight, clusters: list[np.ndarray], leap: float) -> list[Track]:
        """`leap` is how far the fastest boat could have gone since the last scan."""
        interval = 0.0 if self._time is None else sight.time - self._time
        self._time = sight.time
        for track in self.tracks:
            track.move_to(sight.time)
        spare = self._assign(sight, clusters, interval, leap) if self.tracks and clusters else clusters
        self.tracks += [
            Track(Sighting(sight, cluster))
            for cluster in spare
            if len(cluster) > 2 and np.hypot(*np.ptp(cluster, axis=0)) >= _SMALLEST_START
        ]
        self._join(sight.time)
        ended = [track for track in self.tracks if track.seen < sight.time and self._has_ended(track, sight, interval)]
        self.tracks = [track for track in self.tracks if track not in ended]
        return ended

    def _assign(self, sight: Sight, clusters: list[np.ndarray], interval: float, leap: float) -> list[np.ndarray]:
        """Returns the clusters that belong to no track."""
        points, starts = np.vstack(clusters), np.cumsum([0, *map(len, clusters[:-1])])
        misfits = np.array([_misfits(track, points, starts, interval, leap) for track in self.tracks])
        owners = np.where(np.isfinite(misfits.min(0)), misfits.argmin(0), -1)
        spare = [clusters[index] for index in np.flatnonzero(owners < 0)]
        for number, track in enumerate(self.tracks):
            if own := [clusters[index] for index in np.flatnonzero(owners == number)]:
                kept, *parted = _part(track, own, sight)
                if parted:
                    track.size = np.zeros(2)
                track.add(Sighting(sight, np.vstack(kept)))
                spare += [np.vstack(group) for group in parted]
        return spare

    def _join(self, time: float) -> None:
        moving = [track for track in self.tracks if track.speed is not None]
        for pair in combinations(moving, 2):
            seen, other = sorted(pair, key=lambda track: (-track.seen, track.born))
            is_ripe = seen.seen == time and _has_settled(seen) and (other.seen < time or _has_settled(other))
            if is_ripe and other.seen == time and other not in seen.apart_from and _are_apart(seen, other):
                seen.apart_from.add(other)
                other.apart_from.add(seen)
            if is_ripe and seen in self.tracks and other in self.tracks and _are_one(seen, other):
                seen.absorb(other)
                self.tracks.remove(other)

    @staticmethod
    def _has_ended(track: Track, sight: Sight, interval: float) -> bool:
        unseen = sight.time - track.seen
        if unseen <= max(_GONE_SECONDS, 1.5 * min(interval, 2)):
            return False
        if track.speed is None or track.seen - track.born < _SETTLED_SECONDS / 2 or unseen > _HIDDEN_SECONDS:
            return True
        heading, length = track.axis * np.sign(track.speed or 1), track.size[0]
        ahead = np.arange(-length / 2, _LANE_METRES, _LANE_STEP)
        lane = track.seen_at + np.outer(ahead, heading)
        view_ends = ahead[sight.covers(lane)].max(initial=-np.inf)
        if view_ends < length / 2 and not track.is_at_rest:
            return True
        # It may have slowed down, so it could be in any shadow between its last and its expected place.
        reach = min((track.centre - track.seen_at) @ heading + length / 2, max(view_ends, length / 2))
        if _LANE_STEP * _longest_run(~sight.sees(lane[ahead <= reach])) < _HIDING_SHARE * length:
            track.missed += interval
        return track.missed > _LOST_SECONDS
