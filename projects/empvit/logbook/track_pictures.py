"""Shares the passings out among pictures of their tracks: one for each source, or for each hour if there are many."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from empvit.logbook.entries import Entry, entry_of, stamp_of
from empvit.logbook.track_plot import Trace, save_track_plot
from empvit.logbook.verdict import Verdict
from empvit.tracking.sight import Sight

_MOST_TRACKS = 30  # in a picture; its legend holds no more
_POINTS = 60  # of a track


def _thinned(path: np.ndarray) -> np.ndarray:
    """Evenly along the way, so that a stop takes no more points than a run."""
    travel = np.r_[0, np.hypot(*np.diff(path, axis=0).T).cumsum()]
    places = np.linspace(0, travel[-1], _POINTS)
    return np.stack([np.interp(places, travel, column) for column in path.T], 1)


def _name_of(source: str) -> str:
    """The digest keeps apart two logs of one name in different folders."""
    readable = re.sub(r"[^\w.-]+", "_", Path(source).name).strip("._")[-50:]
    return f"{readable}_{hashlib.sha256(os.fsencode(source)).hexdigest()[:8]}"


class _Album:
    """The pictures of one source. It holds the tracks of the last picture only."""

    def __init__(self, source: str, folder: Path, live: bool) -> None:
        self.source, self.folder, self.live = source, folder, live
        self.is_hourly = live
        self.tracks: list[tuple[Trace, Sight]] = []
        self.is_drawn = True
        self.path: Path | None = None
        self.earlier_paths: set[Path] = set()

    def add(self, trace: Trace, sight: Sight) -> None:
        if not self.is_hourly and len(self.tracks) == _MOST_TRACKS:
            held, self.tracks, self.is_hourly = self.tracks, [], True
            for track in held:
                self.add(*track)
        if self.is_hourly and self.tracks and self._needs_new_picture(trace.entry):
            self.draw()
            self.tracks, self.path = [], None
        self.tracks.append((trace, sight))
        self.is_drawn = False

    def _needs_new_picture(self, entry: Entry) -> bool:
        # Rows come as boats leave, so a slow boat of the hour before joins this hour's picture.
        hours_on = entry.hour - self.tracks[0][0].entry.hour
        return hours_on not in (-1, 0) or len(self.tracks) == _MOST_TRACKS

    def draw(self) -> None:
        if self.is_drawn:
            return
        self.is_drawn = True
        self.path = self.path or self._new_path(self.tracks[0][0].entry)
        save_track_plot([trace for trace, _ in self.tracks], self.tracks[-1][1], self.path)

    def _new_path(self, first: Entry) -> Path:
        stem = _name_of(self.source) + (f"_{stamp_of(first.time, first.is_dated)}" if self.is_hourly else "")
        # A clock may restart. A file's pictures can be drawn again, but those of a stream's earlier run cannot.
        while (path := self.folder / f"{stem}.png") in self.earlier_paths or (self.live and path.exists()):
            stem += "_"
        if not self.live:
            self.earlier_paths.add(path)
        return path


def with_track_pictures(verdicts: Iterable[Verdict], folder: Path, live: bool = False) -> Iterator[Verdict]:
    """Pass `verdicts` on, and draw their tracks into `folder`. A `live` picture is drawn again after each passing."""
    album = _Album("", folder, live)
    try:
        for verdict in verdicts:
            if verdict.source != album.source:
                album.draw()
                album = _Album(verdict.source, folder, live)
            if verdict.passing and (entry := entry_of(verdict)):
                album.add(Trace(entry, _thinned(verdict.passing.path)), verdict.passing.sight)
            yield verdict  # first, so that the table has its row even if the picture cannot be written
            if live:
                album.draw()
    finally:
        album.draw()
