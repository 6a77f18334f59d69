"""One HTML file that works offline: counts by hour, direction and class, the gaps, and each passing's outline."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template

from empvit.logbook.entries import HOUR, Entry, clock_of, day_of, entry_of, stamp_of
from empvit.logbook.hours import joined_gaps, periods_of
from empvit.logbook.outline_svg import Outline, outline_of
from empvit.logbook.verdict import Verdict
from mmship.files import replacing

_LIVE_HOURS = 24


def _duration(seconds: float) -> str:
    if round(seconds) < 60:
        return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    environment.filters |= {"clock": clock_of, "day": day_of, "duration": _duration}
    return environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))


def _set_aside(path: Path) -> str:
    """Rename an earlier run's page after the time when it was last written, and return that name."""
    stem = f"{path.stem}.{stamp_of(path.stat().st_mtime, is_dated=True)}"
    while (kept := path.with_stem(stem)).exists():
        stem += "_"
    return path.rename(kept).name


def _clock_key(entry: Entry) -> str | None:
    """Sources with a calendar share one clock, None. Every other source has its own."""
    return None if entry.is_dated else entry.source


class _Page:
    def __init__(self, path: Path, live: bool) -> None:
        self.path, self.live, self.started = path, live, time.time()
        self.entries: defaultdict[str | None, list[Entry]] = defaultdict(list)
        """By `_clock_key`, like `since`."""
        self.since: dict[str | None, float] = {}
        """The start of the oldest hour that a live page shows."""
        self.outlines: dict[Entry, Outline] = {}
        self.others: list[Verdict] = []
        self.earlier_page: str | None = None
        self.is_written = False

    def add(self, verdict: Verdict) -> None:
        if (entry := entry_of(verdict)) is None:
            self.others.append(verdict)
            return
        self.entries[_clock_key(entry)].append(entry)
        if verdict.passing:
            self.outlines[entry] = outline_of(verdict.passing.outlines, verdict.passing.length_m)
        if self.live:
            self._forget_before(_clock_key(entry), (entry.end // HOUR - _LIVE_HOURS) * HOUR)

    def _forget_before(self, clock: str | None, since: float) -> None:
        self.since[clock] = since
        kept = []
        for entry in self.entries[clock]:
            if entry.time >= since:
                kept.append(entry)
            elif entry.is_gap and entry.end > since:
                kept.append(replace(entry, start=since, time=since))
            else:
                self.outlines.pop(entry, None)
        self.entries[clock] = kept

    def write(self) -> None:
        with replacing(self.path) as scratch:
            # A stream cannot be read again, so the page of the run before a restart is kept.
            if self.live and not self.is_written and self.path.is_file():
                self.earlier_page = _set_aside(self.path)
            # A file's name need not be UTF-8.
            scratch.write_text(self._render(), "utf-8", errors="replace")
        self.is_written = True

    def _render(self) -> str:
        entries = [entry for entries in self.entries.values() for entry in entries]
        passings = [entry for entry in entries if not entry.is_gap]
        clocks = {
            clock: periods_of(self.entries[clock], self.since.get(clock))
            for clock in sorted(self.entries, key=lambda clock: clock is not None)
        }
        return _template().render(
            page=self,
            now=time.time(),
            live_hours=_LIVE_HOURS,
            clocks=clocks,
            sources=list({row.source for row in entries} | {row.source for row in self.others}),
            gaps=[gap for clock in clocks for gap in joined_gaps(self.entries[clock])],
            directions=dict(sorted(Counter(entry.direction for entry in passings).items())),
            labels=dict(Counter(entry.label for entry in passings).most_common()),
            counts=Counter((entry.label, entry.direction) for entry in passings),
            busiest=max((len(period.passings) for periods in clocks.values() for period in periods), default=0),
        )


def with_day_page(verdicts: Iterable[Verdict], path: Path, live: bool = False) -> Iterator[Verdict]:
    """Pass `verdicts` on, and write their page to `path` when they end. A `live` page is written after each."""
    page = _Page(path, live)
    is_behind = False
    try:
        for verdict in verdicts:
            page.add(verdict)
            is_behind = True
            yield verdict  # first, so that the table has its row even if the page cannot be written
            if live:
                is_behind = False
                page.write()
    except BaseException:
        # Ctrl-C is how a stream ends. A file's page waits for a whole run, as its table does.
        if live and is_behind:
            page.write()
        raise
    if is_behind:
        page.write()
