"""Turns a finished track into the boats that passed in it: when, which way, how fast and how long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from empvit.tracking.course import Course
from empvit.tracking.hulls import find_hulls
from empvit.tracking.motion import motion_of
from empvit.tracking.sight import Sight
from empvit.tracking.tracks import Sighting

SHORTEST_BOAT = 2.0  # metres
_FEWEST_SCANS = 3
_LEAST_TRAVEL = 5.0  # metres
_SLOWEST = 0.3  # metres a second; the tide and a boat that swings at its mooring are slower
_LEAST_HEADWAY = 0.6  # of all its motion, forth and back
_HULL_MARGIN = 0.12  # metres beyond a hull's ends that hold its echoes


@dataclass(frozen=True)
class Passing:
    """Times are on the clock of `Scan.time`, and places in metres in the site's frame."""

    start: float
    end: float
    closest: float
    """When the middle of the boat was nearest to the scanner."""
    direction: str
    """`left` or `right`, or the site's name for that way."""
    speed_ms: float | None
    """While under way. None if the source has no times."""
    length_m: float
    distance_m: float
    """From the scanner to the middle of the boat, at `closest`."""
    times: np.ndarray
    """(scans,) of the scans that were followed. The next three fields have an entry for each."""
    path: np.ndarray
    """(scans, 2) the middle of the boat."""
    echoes: Sequence[np.ndarray]
    outlines: Sequence[np.ndarray]
    """The same echoes in the boat's own frame: from its middle, with the bow towards +x and port towards +y."""
    sight: Sight
    """The site and its background, as the boat left."""
    date: float | None = None
    """`closest` in Unix seconds, if the source has a calendar."""


def _speed_under_way(times: np.ndarray, progress: np.ndarray) -> float:
    """The median over the distance, not the time, so that a stop does not count."""
    steps = np.abs(np.diff(progress))
    return float(np.quantile(steps / np.diff(times), 0.5, weights=steps, method="inverted_cdf"))


def _closest_approach(times: np.ndarray, path: np.ndarray) -> tuple[float, float]:
    """Its time and distance, which may lie between two scans."""
    steps = np.diff(path, axis=0)
    shares = (-(path[:-1] * steps).sum(1) / np.maximum((steps**2).sum(1), 1e-12)).clip(0, 1)
    distances = np.hypot(*(path[:-1] + shares[:, None] * steps).T)
    index = int(distances.argmin())
    return float(times[index] + shares[index] * (times[index + 1] - times[index])), float(distances[index])


def _stops_short(place: np.ndarray, onward: np.ndarray, length: float, sight: Sight) -> bool:
    """Whether the track breaks off while its lane still leads on towards the scanner, in full view.

    Such a boat berths, leaves a berth, or passes in another log. Leaving it out counts each boat once.
    """
    to_abeam = -place @ onward
    if to_abeam <= 0:
        return False
    ahead = np.arange(0, to_abeam + length / 2, 0.25) + length / 2
    return bool(sight.covers(place + np.outer(ahead, onward)).sum() * 0.25 >= min(2.0, length / 4))


def passings_in(sightings: Sequence[Sighting]) -> Iterator[Passing]:
    """The boats in a track, foremost first. Most tracks hold none."""
    if len(sightings) < _FEWEST_SCANS:
        return
    middles = np.array([points.mean(0) for _, points in sightings])
    if np.hypot(*(middles[-1] - middles[0])) < _LEAST_TRAVEL / 2:
        return
    course, progress = motion_of(sightings)
    times = np.array([sighting.time for sighting in sightings])
    travel = progress[-1] - progress[0]
    if travel < max(_LEAST_TRAVEL, _LEAST_HEADWAY * np.abs(np.diff(progress)).sum()):
        return
    if _speed_under_way(times, progress) < _SLOWEST:
        return
    counts = [len(points) for _, points in sightings]
    straightened = course.straighten(np.vstack([points for _, points in sightings]))
    straightened[:, 0] -= np.repeat(progress, counts)
    outlines = np.split(straightened, np.cumsum(counts)[:-1])
    for stern, bow in reversed(find_hulls(sightings, outlines, progress, course)):
        if bow - stern >= SHORTEST_BOAT and (passing := _passing(sightings, outlines, progress, course, stern, bow)):
            yield passing


def _passing(
    sightings: Sequence[Sighting],
    outlines: Sequence[np.ndarray],
    progress: np.ndarray,
    course: Course,
    stern: float,
    bow: float,
) -> Passing | None:
    middle, length = (stern + bow) / 2, bow - stern
    on_hull = [np.abs(outline[:, 0] - middle) <= length / 2 + _HULL_MARGIN for outline in outlines]
    seen = [index for index, inside in enumerate(on_hull) if inside.any()]
    if len(seen) < _FEWEST_SCANS or progress[seen[-1]] - progress[seen[0]] < _LEAST_TRAVEL:
        return None
    hull = [outlines[index][on_hull[index]] for index in seen]
    # The far side shows in only a few scans, around the bow and the stern.
    starboard, port = np.array([(outline[:, 1].min(), outline[:, 1].max()) for outline in hull]).T
    keel = float(np.quantile(starboard, 0.1) + np.quantile(port, 0.9)) / 2
    times, path = np.array([sightings[index].time for index in seen]), course.place(progress[seen] + middle, keel)
    backward, forward = course.heading(path[[0, -1]]) * [[-1], [1]]
    sight = sightings[-1].sight
    if _stops_short(path[0], backward, length, sight) or _stops_short(path[-1], forward, length, sight):
        return None
    closest, distance = _closest_approach(times, path)
    left, right = sight.site.ways
    return Passing(
        start=float(times[0]),
        end=float(times[-1]),
        closest=closest,
        direction=left if path[-1, 1] > path[0, 1] else right,
        speed_ms=_speed_under_way(times, progress[seen]),
        length_m=length,
        distance_m=distance,
        times=times,
        path=path,
        echoes=[sightings[index].points[on_hull[index]] for index in seen],
        outlines=[outline - (middle, keel) for outline in hull],
        sight=sight,
    )
