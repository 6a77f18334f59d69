"""Follows boats from scan to scan, so that each passing gives one answer."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

import numpy as np

from empvit.tracking.boats import Sighting

_SCAN_SECONDS = 0.04  # assumed for sources without times
_UNKNOWN_INTERVAL = 0.5  # seconds that may yet lie between their scans
_GONE_SECONDS, _GONE_SCANS = 1.0, 2
_SAME_BOAT_METRES = 2.5
_FASTEST_BOAT = 15.0  # metres a second
_FEWEST_SCANS, _FEWEST_SCANS_IF_FAST = 5, 3


@dataclass(eq=False)
class Passing:
    start: float
    end: float
    origin: np.ndarray
    position: np.ndarray
    votes: np.ndarray
    """Class probabilities, summed with each scan's point count as its weight."""
    scans: int = 1

    @property
    def has_moved(self) -> bool:
        return self.distance_to(self.origin) > _SAME_BOAT_METRES

    @property
    def step(self) -> np.ndarray:
        """The mean move from one scan to the next."""
        return (self.position - self.origin) / max(self.scans - 1, 1)

    @property
    def is_fast(self) -> bool:
        """Whether it comes close to outrunning the scanner."""
        return bool(np.hypot(*self.step) > 0.8 * _SAME_BOAT_METRES)

    @property
    def is_flicker(self) -> bool:
        return self.scans < (_FEWEST_SCANS_IF_FAST if self.is_fast else _FEWEST_SCANS)

    def distance_to(self, position: np.ndarray) -> float:
        return float(np.hypot(*(self.position - position)))

    def could_leap_to(self, position: np.ndarray, reach: float) -> bool:
        """A boat seen once may go anywhere within reach. After that it keeps its course and speed."""
        if self.scans == 1:
            return self.distance_to(position) <= reach
        return self.is_fast and self.distance_to(position - self.step) <= _SAME_BOAT_METRES

    def add(self, time: float, position: np.ndarray, votes: np.ndarray) -> None:
        self.end, self.position, self.votes, self.scans = time, position, self.votes + votes, self.scans + 1


def _passing_of(position: np.ndarray, under_way: list[Passing], lost: list[Passing], reach: float) -> Passing | None:
    near = [passing for passing in under_way if passing.distance_to(position) <= _SAME_BOAT_METRES]
    candidates = near or [passing for passing in lost if passing.could_leap_to(position, reach)]
    return min(candidates, key=lambda passing: passing.distance_to(position), default=None)


def follow_passings(sightings: Iterable[Sighting], classify: Callable[[np.ndarray], np.ndarray]) -> Iterator[Passing]:
    """Yield each passing one second after its boat was last seen, or two scans if that is longer."""
    under_way: list[Passing] = []
    times: deque[float] = deque(maxlen=6)
    for index, (scan, boats) in enumerate(sightings):
        time = index * _SCAN_SECONDS if scan.time is None else scan.time
        times.append(time)
        interval = median_low([later - earlier for earlier, later in pairwise(times)] or [0])
        patience = max(_GONE_SECONDS, _GONE_SCANS * interval)
        gone = [passing for passing in under_way if time - passing.end > patience]
        under_way = [passing for passing in under_way if time - passing.end <= patience]
        yield from (passing for passing in gone if not passing.is_flicker)
        positions = [boat.mean(0) for boat in boats]
        # Between the scans of a slow scanner, a boat may move further than its neighbourhood.
        reach = _FASTEST_BOAT * (_UNKNOWN_INTERVAL if scan.time is None else interval)
        lost = [
            passing
            for passing in under_way
            if all(passing.distance_to(position) > _SAME_BOAT_METRES for position in positions)
        ]
        updated: list[Passing] = []
        for boat, position in zip(boats, positions, strict=True):
            passing = _passing_of(position, under_way, [other for other in lost if other not in updated], reach)
            if passing is None:
                passing = Passing(time, time, position, position, len(boat) * classify(boat))
                under_way.append(passing)
            elif passing not in updated:  # or it is a piece of the same boat
                passing.add(time, position, len(boat) * classify(boat))
            updated.append(passing)
    yield from (passing for passing in under_way if not passing.is_flicker)
