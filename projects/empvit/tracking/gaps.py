"""The times in which boats could have passed unseen, because the scanner was offline or blind."""

import math
from collections import deque
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from empvit.scans.scan import BLIND, OFFLINE, Scan
from empvit.tracking.blindness import Blindness
from empvit.tracking.site import Site

_SHORTEST_HOLE, _MISSED_SCANS = 2.0, 4  # a hole lasts more than both these seconds and these usual intervals
_SHORTEST_BLINDNESS = 3.0  # seconds, if only the echoes show it
_CLEAR_SECONDS = 2.0  # of sight that end a blindness, so that a flicker does not fill the log
_FIRST_REPORT, _REPORT_EVERY = 60.0, 600.0  # seconds


class Gap(NamedTuple):
    """Times are on the clock of `Scan.time`."""

    label: str
    start: float
    end: float


class Gaps:
    """Feed it a source's scans in order. If `is_live`, a long gap is reported in pieces while it lasts."""

    def __init__(self, site: Site, is_live: bool = False) -> None:
        self.open: Gap | None = None
        """The part of the present gap that has not been reported."""
        self._blindness, self._is_live = Blindness(site), is_live
        self._is_certain = self._was_reported = False
        self._last: float | None = None
        self._last_fault: str | None = None
        self._intervals: deque[float] = deque(maxlen=9)
        self._first_interval: Gap | None = None

    def resume(self, time: float, gap: Gap | None) -> None:
        """Carry on where another run stopped: at `time`, and perhaps within a gap."""
        self._last, self.open, self._is_certain = time, gap, True
        self._last_fault = gap.label if gap and gap.end == time else None

    @property
    def open_since(self) -> float | None:
        """The earliest start of a gap that may yet be returned."""
        gap = self._first_interval or self.open
        return gap.start if gap else None

    def feed(self, scan: Scan) -> tuple[list[Scan], list[Gap]]:
        """What the tracker should get, with `fault` set, and the gaps that are due."""
        if (time := scan.time) is None:
            return [scan], []
        scans, gaps = [], []
        if self._last is not None and time < self._last:  # recordings that were joined
            gaps, self._last = self.finish(), None
        if self._last is not None and time > self._last and OFFLINE not in (scan.fault, self._last_fault):
            gaps += self._judge_first_interval(time - self._last)
            if self._is_hole(self._last, time):
                gaps += self._note(OFFLINE, time, True)
        if self._last_fault == OFFLINE and scan.fault != OFFLINE and self._last is not None and time > self._last + 1:
            scans.append(Scan.offline(time - 0.1))  # the tracker must not count the hole as time in plain view
        is_certain = scan.fault is not None
        if not is_certain and self._blindness.is_blind(scan, time):
            scan = replace(scan, fault=BLIND)
        if scan.fault or self.open:
            gaps += self._note(scan.fault, time, is_certain)
        self._last = time
        return [*scans, scan], gaps + self._due_piece()

    def finish(self) -> list[Gap]:
        self._first_interval = None
        return self._close()

    def _is_hole(self, start: float, end: float) -> bool:
        interval, is_hole = end - start, False
        if interval > _SHORTEST_HOLE and self._intervals:
            is_hole = interval > _MISSED_SCANS * median(self._intervals)
        elif interval > _SHORTEST_HOLE:
            self._first_interval = Gap(OFFLINE, start, end)
            return False
        self._intervals.append(interval)
        return is_hole

    def _judge_first_interval(self, second: float) -> list[Gap]:
        """Only the second interval tells a slow scanner from a hole after its first scan."""
        first, self._first_interval = self._first_interval, None
        if first is None:
            return []
        self._intervals.append(min(second, first.end - first.start))
        return [first] if first.end - first.start > _MISSED_SCANS * second else []

    def _note(self, fault: str | None, time: float, is_certain: bool) -> list[Gap]:
        """An outage runs from the last scan before it. Every gap runs to the first scan after it."""
        ended = []
        if self.open and fault != self.open.label:
            if self._last_fault == self.open.label and fault != OFFLINE:
                self.open = self.open._replace(end=time)
            if fault or self.open.label == OFFLINE or time - self.open.end >= _CLEAR_SECONDS:
                ended = self._close()
        if fault:
            start = self._last if fault == OFFLINE and self._last is not None else time
            self._is_certain = is_certain or (self.open is not None and self._is_certain)
            self.open = Gap(fault, self.open.start if self.open else start, time)
        self._last_fault = fault
        return ended

    def _close(self) -> list[Gap]:
        gap, self.open, self._was_reported, self._last_fault = self.open, None, False, None
        shortest = 0 if self._is_certain else _SHORTEST_BLINDNESS
        return [gap] if gap and gap.end - gap.start > shortest else []

    def _due_piece(self) -> list[Gap]:
        gap = self.open
        wait = math.inf if not self._is_live else _REPORT_EVERY if self._was_reported else _FIRST_REPORT
        if gap is None or gap.end - gap.start < wait:
            return []
        self.open, self._was_reported, self._is_certain = gap._replace(start=gap.end), True, True
        return [gap]
