"""Times and dates for a live scanner's scans, and for those that never came."""

import time
from typing import NamedTuple

from empvit.scans.clock import Clock, Reading, as_date

_LONGEST_RESEND = 60.0  # seconds; a calendar that is further back may have been set back, so its scans are used
_SLEW = 0.001  # seconds a second: ten times a crystal's drift, and too slow to follow the network's delays
_INSTANT = 0.001  # seconds


class Mark(NamedTuple):
    """How far a stream has come. A later run carries on from it."""

    time: float
    date: float
    wall: float | None = None
    """The computer's clock at that moment, if it is known."""
    calendar: float | None = None
    """The date of the last scan that came, if the scanner itself gave it."""


class StreamClock:
    """`time` starts in Unix seconds and never goes back. `date` follows the scanner's calendar or the computer's."""

    def __init__(self, resume: Mark | None = None) -> None:
        wall = time.time()
        self.mark = resume or Mark(wall, wall, wall)
        self._is_fresh, self._clock = resume is None, Clock()
        # A mark is carried forward on the monotonic clock, which NTP does not step.
        self._marked_at = time.monotonic() - max(wall - (self.mark.wall or self.mark.date), 0)
        self._scan_time: float | None = None
        self._asked: float | None = None

    def was_sent_before(self, reading: Reading) -> bool:
        """Ask it of a new connection's scans, until it says no."""
        previous, self._asked = self._asked, reading.calendar
        if reading.calendar is None or self.mark.calendar is None or reading.calendar == previous:
            return False  # a calendar that is stuck would never get past the mark
        return 0 <= self.mark.calendar - reading.calendar <= _LONGEST_RESEND

    def without_scan(self) -> Mark:
        waited = time.monotonic() - self._marked_at
        return self._move_to(self.mark.time + waited, self.mark.date + waited, self.mark.calendar)

    def with_scan(self, reading: Reading) -> Mark:
        calendar, step = as_date(reading.calendar), self._clock.step(reading._replace(arrival=time.monotonic()))
        if self._scan_time is None:
            now = self._first_time(calendar)
        else:
            now = self._scan_time + step
            if now < self.mark.time:  # the outage seemed longer here than on the scanner's clock
                now = self.mark.time + _INSTANT
        date = calendar or self._computers_date(now)
        self._scan_time = now
        return self._move_to(now, date, calendar)

    def _first_time(self, calendar: float | None) -> float:
        mark = self.mark
        if self._is_fresh:
            return calendar or time.time()
        if calendar and (mark.wall is None or (mark.calendar and calendar > mark.calendar)):
            return mark.time + max(calendar - mark.date, _INSTANT)
        return mark.time + time.monotonic() - self._marked_at

    def _computers_date(self, now: float) -> float:
        """Scans arrive in bursts, so the date runs with the counter and is only drawn towards the computer's."""
        mark, wall = self.mark, time.time()
        if mark.calendar or mark.wall is None or self._is_fresh:
            return wall
        step = now - mark.time
        set_by = (wall - mark.wall) - (time.monotonic() - self._marked_at)
        date = mark.date + step + set_by
        return date + min(max(wall - date, -_SLEW * step), _SLEW * step)

    def _move_to(self, now: float, date: float, calendar: float | None) -> Mark:
        self.mark, self._marked_at, self._is_fresh = Mark(now, date, time.time(), calendar), time.monotonic(), False
        return self.mark
