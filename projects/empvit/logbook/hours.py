"""Sorts passings and gaps into hours, and tells a quiet hour from one that was not watched."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from empvit.logbook.entries import HOUR, Entry

Span = tuple[float, float]
_ADJOINING = 1.0  # seconds between two rows of one outage
_LONGEST_RUN = 24  # hours without a row that are listed one by one; logs may be years apart


@dataclass(frozen=True)
class Period:
    """An hour, or a long run of hours in which nothing changes."""

    start: int
    end: int
    passings: Sequence[Entry]
    logged: Sequence[Span]
    """The parts that a log is known to cover. Rows do not say when their log began or ended."""
    gaps: Sequence[Span]

    @property
    def gap_seconds(self) -> float:
        return seconds_in(self.gaps)

    @property
    def watched_seconds(self) -> float:
        return seconds_in(self.logged) - self.gap_seconds


def seconds_in(spans: Iterable[Span]) -> float:
    """Time that several spans share counts once."""
    return sum(end - start for start, end in _union(spans))


def _union(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _within(spans: Iterable[Span], start: float, end: float) -> list[Span]:
    return [(max(low, start), min(high, end)) for low, high in spans if low < end and high > start]


def joined_gaps(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for each outage, which the log may hold as several rows."""
    outages: defaultdict[tuple[str, str, bool], list[Entry]] = defaultdict(list)
    for gap in sorted((entry for entry in entries if entry.is_gap), key=lambda gap: gap.start):
        earlier = outages[gap.source, gap.label, gap.is_dated]
        if earlier and gap.start <= earlier[-1].end + _ADJOINING:
            earlier[-1] = replace(earlier[-1], end=max(gap.end, earlier[-1].end))
        else:
            earlier.append(gap)
    return sorted((gap for gaps in outages.values() for gap in gaps), key=lambda gap: gap.start)


def _logged(entries: Iterable[Entry]) -> list[Span]:
    """Each source from its first row, or from 0 if it has no calendar, to its last row."""
    spans: dict[str, Span] = {}
    for entry in entries:
        start, end = spans.get(entry.source, (entry.start if entry.is_dated else 0.0, entry.end))
        spans[entry.source] = (min(start, entry.start), max(end, entry.end))
    return _union(spans.values())


def _edges(busy_hours: set[int]) -> Iterator[int]:
    """The hours at which one period ends and the next begins."""
    for hour, following in pairwise(sorted(busy_hours)):
        yield from range(hour, following) if following - hour <= _LONGEST_RUN else (hour, hour + 1)
    yield from (max(busy_hours), max(busy_hours) + 1)


def periods_of(entries: Sequence[Entry], since: float | None = None) -> list[Period]:
    """From the first entry, or from `since` if that is later, to the last. All must be on one clock."""
    since = -math.inf if since is None else since
    logged = _within(_logged(entries), since, math.inf)
    gaps = _within(_union((gap.start, gap.end) for gap in joined_gaps(entries)), since, math.inf)
    passings: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.time):
        if not entry.is_gap:
            passings[entry.hour].append(entry)
    busy_hours = set(passings)
    for start, end in logged + gaps:
        first = math.floor(start / HOUR)
        busy_hours |= {first, max(first, math.ceil(end / HOUR) - 1)}
    edges = [hour * HOUR for hour in _edges(busy_hours)] if busy_hours else []
    return [
        Period(start, end, passings[start // HOUR], _within(logged, start, end), _within(gaps, start, end))
        for start, end in pairwise(edges)
    ]
