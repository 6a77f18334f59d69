"""One watch over a source: its boats and its gaps together, each with its date."""

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from empvit.logbook.verdict import BOAT, Verdict
from empvit.scans.scan import Scan
from empvit.tracking.gaps import Gap, Gaps
from empvit.tracking.passings import Passing
from empvit.tracking.site import Site
from empvit.tracking.watch import LOG_LEARNING_SECONDS, STREAM_LEARNING_SECONDS, Watch

_CALENDAR_JITTER = 0.02  # seconds
_REWIND = 60.0  # seconds
_MOST_HELD = 64  # rows; a moored boat's track may stay open all day


class Lookout:
    """Its verdicts call each passing `boat`. If `is_live`, their `start` and `end` are dates too."""

    def __init__(self, name: str, site: Site, is_live: bool = False) -> None:
        self.name, self.is_live = name, is_live
        self.watch = Watch(site, STREAM_LEARNING_SECONDS if is_live else LOG_LEARNING_SECONDS)
        self.gaps = Gaps(site, is_live)
        self._has_seen = False
        self._epochs: deque[tuple[float, float]] = deque(maxlen=1000)
        """From which time on the date was ahead of the time by how much."""

    def feed(self, scan: Scan) -> list[Verdict]:
        if scan.time is not None and scan.date is not None:
            self.note_date(scan.time, scan.date)
        scans, gaps = self.gaps.feed(scan)
        return [verdict for scan in scans for verdict in self.follow(scan)] + [self._of_gap(gap) for gap in gaps]

    def follow(self, scan: Scan) -> list[Verdict]:
        """Only the boats, for a scan whose gaps are already accounted for."""
        # The time in which the background is learned must not be used up by an outage at the start.
        self._has_seen = self._has_seen or not scan.fault
        return self._of_passings(self.watch.feed(scan)) if self._has_seen else []

    def finish(self) -> list[Verdict]:
        return [*self._of_passings(self.watch.finish()), *map(self._of_gap, self.gaps.finish())]

    def note_date(self, time: float, date: float) -> None:
        if not self._epochs or abs(date - time - self._epochs[-1][1]) > _CALENDAR_JITTER:
            self._epochs.append((time, date - time))

    def _epoch_at(self, time: float) -> float | None:
        """A row may come long after its time, and the calendar may have been stepped since."""
        oldest = self._epochs[0][1] if self._epochs else None
        return next((epoch for since, epoch in reversed(self._epochs) if since <= time), oldest)

    def _verdict(self, label: str, start: float, end: float, moment: float) -> Verdict:
        epoch = self._epoch_at(moment)
        shift = (epoch or 0) if self.is_live else 0
        return Verdict(self.name, label, None, start + shift, end + shift, None if epoch is None else moment + epoch)

    def _of_gap(self, gap: Gap) -> Verdict:
        return self._verdict(gap.label, gap.start, gap.end, gap.start)

    def _of_passings(self, passings: list[Passing]) -> list[Verdict]:
        return [self._of_passing(passing) for passing in passings if not self._will_come_again(passing)]

    def _will_come_again(self, passing: Passing) -> bool:
        """Whether a break cut it off on its approach, and the stream then went back to before it."""
        epoch = self._epoch_at(passing.end)
        if not self.is_live or epoch is None or passing.closest < passing.end:
            return False
        return epoch - self._epochs[-1][1] > _REWIND

    def _of_passing(self, passing: Passing) -> Verdict:
        verdict = self._verdict(BOAT, passing.start, passing.end, passing.closest)
        return replace(verdict, passing=replace(passing, date=verdict.date))


def in_order(name: str, scans: Iterable[Scan], site: Site) -> Iterator[Verdict]:
    """A recording's boats and gaps by their `start`. Each is held only until nothing earlier can come."""
    lookout, numbers = Lookout(name, site), count()
    held: list[tuple[float, int, Verdict]] = []
    for scan in scans:
        for verdict in lookout.feed(scan):
            heapq.heappush(held, (verdict.start or 0, next(numbers), verdict))
        if held:
            starts = (lookout.watch.open_since, lookout.gaps.open_since)
            settled = min((start for start in starts if start is not None), default=math.inf)
            while held and (held[0][0] <= settled or len(held) > _MOST_HELD):
                yield heapq.heappop(held)[2]
    held += [(verdict.start or 0, next(numbers), verdict) for verdict in lookout.finish()]
    yield from (verdict for *_, verdict in sorted(held))
