"""Recognises a boat or a gap that a log already has, although a second look never gives quite the same numbers."""

from collections import deque
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from empvit.logbook.verdict import Verdict
from empvit.scans.scan import GAP_LABELS
from mmship.tables import Row

_REMEMBERED = 10_000  # rows of each kind
_SAME_LANE = 1.5  # metres
_SAME_MOMENT = 0.25  # seconds


class _Boat(NamedTuple):
    start: float
    date: float
    direction: str
    speed: float
    length: float
    distance: float

    def takes_the_place_of(self, other: _Boat) -> bool:
        """Two boats cannot be in one place: the middles of even a close tow are half of both lengths apart."""
        apart = abs(self.date - other.date) * max(self.speed, other.speed)
        return self._shares_lane(other) and apart <= max(self.length, other.length) / 2

    def began_as(self, other: _Boat) -> bool:
        """For a boat that stops abeam, whose closest approach could be any moment of the stop."""
        is_as_long = abs(self.length - other.length) < 0.1 * self.length
        return self._shares_lane(other) and is_as_long and abs(self.start - other.start) < _SAME_MOMENT

    def _shares_lane(self, other: _Boat) -> bool:
        return self.direction == other.direction and abs(self.distance - other.distance) < _SAME_LANE


def _boat_in(row: Row) -> _Boat | None:
    try:
        _, _, _, start, _, time, direction, *sizes = row
        date = datetime.fromisoformat(time).timestamp()
        return _Boat(float(start), date, direction.removeprefix("'"), *map(float, sizes))
    except ValueError, TypeError, AttributeError:  # a row without a passing
        return None


class Repeats:
    """It matches rows, and does not just drop all before the last: a calendar that is set back must lose no boat."""

    def __init__(self) -> None:
        self._earlier_boats: deque[_Boat] = deque(maxlen=_REMEMBERED)
        self._boats: deque[_Boat] = deque(maxlen=_REMEMBERED)
        self._gaps: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED)

    def remember(self, row: Row) -> None:
        """A row that an earlier run wrote, as text."""
        if row[1] in GAP_LABELS:
            self._gaps.append((float(row[3]), float(row[4])))
        elif boat := _boat_in(row):
            self._earlier_boats.append(boat)

    def new_in(self, verdict: Verdict) -> list[Verdict]:
        """A boat unless it has a row, or the parts of a gap that have none. They count as logged from now on."""
        if verdict.label in GAP_LABELS and verdict.start is not None and verdict.end is not None:
            parts = self._uncovered(verdict.start, verdict.end)
            self._gaps += parts
            return [replace(verdict, start=start, end=end, date=start) for start, end in parts]
        if boat := _boat_in(verdict.row()):
            if any(boat.takes_the_place_of(other) or boat.began_as(other) for other in self._earlier_boats):
                return []
            if any(map(boat.takes_the_place_of, self._boats)):
                return []
            self._boats.append(boat)
        return [verdict]

    def _uncovered(self, start: float, end: float) -> list[tuple[float, float]]:
        parts = []
        for covered_start, covered_end in sorted(gap for gap in self._gaps if gap[0] < end and gap[1] > start):
            parts.append((start, covered_start))
            start = max(start, covered_end)
        return [(start, end) for start, end in (*parts, (start, end)) if end - start > _SAME_MOMENT]
