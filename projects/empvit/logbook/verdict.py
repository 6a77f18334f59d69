"""One row of the output: a boat, a series, or a gap in the watch."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from empvit.tracking.passings import Passing
from mmship.tables import Row

BOAT = "boat"
COLUMNS = ("source", "label", "score", "start", "end", "time", "direction", "speed_ms", "length_m", "distance_m")


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


@dataclass(frozen=True)
class Verdict:
    source: str
    label: str
    """A class, `unknown` or `no_boat`; `boat` without a model; `scanner_offline` or `scanner_blind` for a gap."""
    probabilities: np.ndarray | None = None
    start: float | None = None
    end: float | None = None
    date: float | None = None
    """Unix seconds at a boat's closest approach or a gap's start, if the source has a calendar."""
    passing: Passing | None = None

    @property
    def score(self) -> float | None:
        return None if self.probabilities is None else float(self.probabilities.max())

    @property
    def time(self) -> str | None:
        if self.date is None:
            return None
        return datetime.fromtimestamp(self.date, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def row(self) -> Row:
        """A value for each of `COLUMNS`."""
        passing = self.passing
        sizes = (passing.speed_ms, passing.length_m, passing.distance_m) if passing else (None, None, None)
        return (
            self.source,
            self.label,
            *(_rounded(value, 4) for value in (self.score, self.start, self.end)),
            self.time,
            passing.direction if passing else None,
            *(_rounded(value, 2) for value in sizes),
        )
