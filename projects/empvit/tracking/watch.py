"""The stages in order: scans -> foreground -> clusters -> tracks -> passings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from empvit.scans.scan import Scan, bearings_of
from empvit.tracking.background import Background
from empvit.tracking.clusters import sweep_clusters
from empvit.tracking.passings import Passing, passings_in
from empvit.tracking.sight import Sight, horizon_of
from empvit.tracking.site import Site, is_in_front, nearest_by_direction
from empvit.tracking.tracker import Tracker
from empvit.tracking.tracks import Track

LOG_LEARNING_SECONDS, STREAM_LEARNING_SECONDS = 120.0, 2.0
_FOLLOWED_EVERY = 0.099  # seconds; more scans cost time and change no row
_ASSUMED_INTERVAL, _LONGEST_ASSUMED = 0.04, 0.5  # seconds between scans that have no times
_FASTEST_BOAT = 15.0  # metres a second


class Watch:
    """Feed it a source's scans in order. It returns each passing soon after its boat has gone.

    Without a background in `site`, it holds the first `learning_seconds` of scans back and learns one from them.
    """

    def __init__(self, site: Site, learning_seconds: float = LOG_LEARNING_SECONDS) -> None:
        self.site, self.learning_seconds = site, learning_seconds
        self.background = Background(site.background_m) if site.background_m else None
        self.tracker = Tracker()
        self._held: list[tuple[float, Scan]] = []
        self._count, self._is_timed = 0, True
        self._taken = self._followed = self._learned = -np.inf
        self._span = (np.inf, -np.inf)

    def feed(self, scan: Scan) -> list[Passing]:
        time = self._count * _ASSUMED_INTERVAL if scan.time is None else scan.time
        self._count, self._is_timed = self._count + 1, scan.time is not None
        if self._taken <= time < self._taken + _FOLLOWED_EVERY * self._is_timed or time == self._taken:
            return []
        self._taken = time
        if self.background:
            return self._follow(time, scan, self.background)
        self._held.append((time, scan))
        return self._follow_held() if time - self._held[0][0] >= self.learning_seconds else []

    @property
    def open_since(self) -> float | None:
        """The time of the first scan that a passing yet to be returned may have been in. None if all is settled."""
        starts = [track.born for track in self.tracker.tracks] + [time for time, _ in self._held[:1]]
        return min(starts, default=None)

    def finish(self) -> list[Passing]:
        """The source has ended: the passings that are still under way."""
        return self._follow_held() + self._end_all()

    def _end_all(self) -> list[Passing]:
        tracks, self.tracker = self.tracker.tracks, Tracker()
        return self._passings(tracks)

    def _follow_held(self) -> list[Passing]:
        held, self._held = self._held, []
        if not (sweeps := [nearest_by_direction(scan.points) for _, scan in held if not scan.fault]):
            return []
        self.background = Background(self.site.with_background(sweeps).background_m or [])
        return [passing for time, scan in held for passing in self._follow(time, scan, self.background)]

    def _follow(self, time: float, scan: Scan, background: Background) -> list[Passing]:
        passings = self._end_all() if time < self._followed else []  # recordings that were joined
        interval = time - self._followed if self._is_timed else _LONGEST_ASSUMED
        for track in self.tracker.tracks if scan.fault else ():
            if track.seen == self._followed:  # it goes on unseen, which must not be taken for stopping short
                track.sightings[-1].sight.horizon[:] = 0
        self._followed = time
        if not scan.fault and len(scan.points) and not 0 <= time - self._learned < 1:
            self._learned, bearings = time, bearings_of(scan.points)
            self._span = min(self._span[0], bearings.min()), max(self._span[1], bearings.max())
            background.add(nearest_by_direction(scan.points))
        points = scan.points[:0] if scan.fault else scan.points[is_in_front(scan.points, background.ranges)]
        clusters = sweep_clusters(points, scan.angles)
        if clusters or self.tracker.tracks:
            horizon = horizon_of(scan, points, background.ranges)
            sight = Sight(time, self.site, background.ranges, self._span, horizon)
            placed = (self.site.from_scanner(cluster) for cluster in clusters)
            watched = [inside for cluster in placed if len(inside := cluster[self.site.in_window(cluster)]) > 1]
            ended = self.tracker.step(sight, watched, _FASTEST_BOAT * min(interval, 2))
            passings += self._passings(ended)
        return passings

    def _passings(self, tracks: Iterable[Track]) -> list[Passing]:
        return [
            passing if self._is_timed else replace(passing, speed_ms=None)
            for track in tracks
            for passing in passings_in(list(track.sightings))
        ]


def watch(scans: Iterable[Scan], site: Site) -> Iterator[Passing]:
    """The passings in a source, in the order in which their boats left."""
    watcher = Watch(site)
    for scan in scans:
        yield from watcher.feed(scan)
    yield from watcher.finish()
