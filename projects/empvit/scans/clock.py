"""The seconds between two scans of a SICK scanner, whose counter wraps and restarts and whose calendar may be reset."""

from typing import NamedTuple

_PERIOD = 2**32 / 1e6  # seconds, about 72 minutes
_SCAN_NUMBERS = 2**16
_EARLIEST_DATE, _LATEST_DATE = 946_684_800, 4_102_444_800  # the years 2000 and 2100
_SLACK, _DRIFT = 0.5, 2e-4  # seconds, and seconds a second, by which two good clocks may differ
_SHORTEST_REBOOT = 5.0  # seconds


def as_date(seconds: float | None) -> float | None:
    """`seconds` if it is a Unix time. A calendar that was never set counts from 1970, and gives None."""
    return seconds if seconds is not None and _EARLIEST_DATE < seconds < _LATEST_DATE else None


class Reading(NamedTuple):
    """What the clocks said at one scan."""

    counter: int
    """Microseconds since the scanner started, modulo 2**32."""
    scan_number: int = 0
    frequency: float = 0.0
    """Scan numbers a second."""
    calendar: float | None = None
    """The time block in Unix seconds, whether or not it was ever set."""
    arrival: float | None = None
    """Seconds on the clock of the computer that received the scan."""


def _between(earlier: float | None, later: float | None) -> float | None:
    return None if earlier is None or later is None or later < earlier else later - earlier


def _with_wraps(tick: float, witness: float | None) -> float | None:
    """The counter's step plus whole periods, if another clock's step confirms it."""
    if witness is None:
        return None
    step = tick + _PERIOD * max(round((witness - tick) / _PERIOD), 0)
    return step if abs(step - witness) <= _SLACK + _DRIFT * witness else None


def _numbers_confirm(last: Reading, now: Reading, tick: float) -> bool:
    expected, half = tick * now.frequency, _SCAN_NUMBERS / 2
    error = (now.scan_number - last.scan_number - expected + half) % _SCAN_NUMBERS - half
    return now.scan_number != last.scan_number and abs(error) <= 2 + 0.002 * expected


class Clock:
    """The counter is the steadiest clock, so it is used unless the others show that it restarted."""

    def __init__(self) -> None:
        self._last: Reading | None = None
        self._interval = 0.0

    def step(self, now: Reading) -> float:
        """Seconds since the last reading. Never negative, and 0 for the first."""
        last, self._last = self._last, now
        if last is None:
            return 0.0
        tick = (now.counter - last.counter) % 2**32 / 1e6
        is_next_scan = tick <= max(1.0, 1.5 * self._interval)
        step = (
            _with_wraps(tick, _between(last.calendar, now.calendar))
            or _with_wraps(tick, _between(last.arrival, now.arrival))
            or (tick if is_next_scan else self._after_break(last, now, tick))
        )
        self._interval = min(step, 10.0) if step == tick else 0.0
        return step

    @staticmethod
    def _after_break(last: Reading, now: Reading, tick: float) -> float:
        """No other clock confirms the counter's step, so it restarted or the calendar was set meanwhile."""
        uptime, has_fallen = now.counter / 1e6, now.counter < last.counter
        witness = _between(as_date(last.calendar), as_date(now.calendar)) or _between(last.arrival, now.arrival)
        if witness is not None:
            could_have_restarted = has_fallen or uptime <= witness + _SLACK
            return witness if could_have_restarted else tick
        if _PERIOD - tick < 1 < uptime:  # two scans in the wrong order
            return 0.0
        calendar_fell = last.calendar is not None and now.calendar is not None and now.calendar < last.calendar
        looks_restarted = tick > _PERIOD / 2 or now.scan_number < last.scan_number or calendar_fell
        if has_fallen and looks_restarted and not _numbers_confirm(last, now, tick):
            return max(uptime, _SHORTEST_REBOOT)  # nothing tells how long it was off; it was at least this
        return tick
