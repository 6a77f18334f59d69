"""Follows boats from scan to scan, so that each passing gives one answer."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from empvit.tracking.boats import Sighting

_SCAN_SECONDS = 0.04  # assumed for sources without times
_GONE_SECONDS = 1.0
_SAME_BOAT_METRES = 2.5
_FEWEST_SCANS = 5


@dataclass
class Passing:
    start: float
    end: float
    position: np.ndarray
    votes: np.ndarray
    """Class probabilities, summed with each scan's point count as its weight."""
    scans: int = 1


def follow_passings(sightings: Iterable[Sighting], classify: Callable[[np.ndarray], np.ndarray]) -> Iterator[Passing]:
    """Yield each passing one second after its boat was last seen. A flicker of a few scans is none."""
    under_way: list[Passing] = []
    for index, (scan, boats) in enumerate(sightings):
        time = index * _SCAN_SECONDS if scan.time is None else scan.time
        gone = [passing for passing in under_way if time - passing.end > _GONE_SECONDS]
        under_way = [passing for passing in under_way if time - passing.end <= _GONE_SECONDS]
        yield from (passing for passing in gone if passing.scans >= _FEWEST_SCANS)
        updated: set[int] = set()
        for boat in boats:
            position, votes = boat.mean(0), len(boat) * classify(boat)
            distances = [np.hypot(*(passing.position - position)) for passing in under_way]
            if not distances or min(distances) > _SAME_BOAT_METRES:
                updated.add(len(under_way))
                under_way.append(Passing(time, time, position, votes))
            elif (nearest := int(np.argmin(distances))) not in updated:  # or it is a piece of the same boat
                updated.add(nearest)
                passing = under_way[nearest]
                under_way[nearest] = Passing(passing.start, time, position, passing.votes + votes, passing.scans + 1)
    yield from (passing for passing in under_way if passing.scans >= _FEWEST_SCANS)
