"""What the page and the pictures keep of a verdict. A `Passing` holds every echo, so it is not kept."""

from dataclasses import dataclass
from datetime import UTC, datetime

from empvit.logbook.verdict import Verdict
from empvit.scans.scan import GAP_LABELS

HOUR = 3600
_EARLIEST_UNIX_TIME = 1e9  # 2001; no log runs for this many seconds


@dataclass(frozen=True, slots=True)
class Entry:
    """A passing or a gap. Its times are Unix seconds if `is_dated`, and else seconds from the start of the log."""

    source: str
    label: str
    is_dated: bool
    start: float
    end: float
    time: float
    """A boat's closest approach, or a gap's start."""
    score: float | None = None
    direction: str | None = None
    """None for a gap, like the fields below."""
    speed_ms: float | None = None
    length_m: float | None = None
    distance_m: float | None = None

    @property
    def hour(self) -> int:
        return int(self.time // HOUR)

    @property
    def is_gap(self) -> bool:
        return self.direction is None


def entry_of(verdict: Verdict) -> Entry | None:
    """None if the verdict is neither a passing nor a gap, such as that on a folder of views."""
    if passing := verdict.passing:
        start, end, time = passing.start, passing.end, passing.closest
        facts: tuple = (verdict.score, passing.direction, passing.speed_ms, passing.length_m, passing.distance_m)
    elif verdict.label in GAP_LABELS and verdict.start is not None and verdict.end is not None:
        start, end, time, facts = verdict.start, verdict.end, verdict.start, ()
    else:
        return None
    date = time if verdict.date is None else verdict.date
    is_dated = verdict.date is not None or time > _EARLIEST_UNIX_TIME
    return Entry(verdict.source, verdict.label, is_dated, date + (start - time), date + (end - time), date, *facts)


def day_of(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}"


def clock_of(seconds: float, is_dated: bool) -> str:
    """The time of day in UTC, such as `09:05:00`, or the time into a log, such as `+0:05:00`."""
    if is_dated:
        return f"{datetime.fromtimestamp(seconds, UTC):%H:%M:%S}"
    hours, rest = divmod(max(int(seconds), 0), HOUR)
    return f"+{hours}:{rest // 60:02}:{rest % 60:02}"


def stamp_of(seconds: float, is_dated: bool) -> str:
    """`clock_of` for a file's name, with the day. Windows allows no colon there."""
    if is_dated:
        return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H%M%SZ}"
    return f"{int(seconds):06}s"
