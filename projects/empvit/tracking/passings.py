"""Turns a finished track into the boats that passed in it: when, which way, how fast and how long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from empvit.tracking.counting import goes_by
from empvit.tracking.course import Course
from empvit.tracking.hulls import find_hulls, is_smooth
from empvit.tracking.motion import motion_of
from empvit.tracking.sight import Sight
from empvit.tracking.tracks import Sighting

SHORTEST_BOAT = 2.0  # metres
_FEWEST_SCANS = 3
_LEAST_TRAVEL = 5.0  # metres
_SLOWEST = 0.3  # metres a second; the tide and a boat that swings at its mooring are slower
_LEAST_HEADWAY = 0.6  # of all its motion, forth and back
_DOUBTFUL_PAUSE = 3.0  # seconds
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
    """`closest` in Unix seconds, if the source has a calendar. `Lookout` fills it in."""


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


def passings_in(sightings: Sequence[Sighting]) -> list[Passing]:
    """The boats in a track, foremost first. Most tracks hold none."""
    passings = list(_passings_in_one_motion(sightings))
    pauses = np.diff([sighting.time for sighting in sightings])
    steps = np.diff([points.mean(0) for _, points in sightings], axis=0)
    pauses[np.hypot(*steps.T) < _LEAST_TRAVEL] = 0
    if passings or pauses.max(initial=0) < _DOUBTFUL_PAUSE:
        return passings
    # What came out of a shadow may not be what went in, and a wrong join must not lose a boat.
    cut = int(pauses.argmax()) + 1
    return passings_in(sightings[:cut]) + passings_in(sightings[cut:])


def _passings_in_one_motion(sightings: Sequence[Sighting]) -> Iterator[Passing]:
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
    hull = [outlines[index][on_hull[index]] - (middle, 0) for index in seen]
    if not is_smooth(hull, length):
        return None
    # The far side shows in only a few scans, around the bow and the stern.
    starboard, port = np.array([(outline[:, 1].min(), outline[:, 1].max()) for outline in hull]).T
    keel = float(np.quantile(starboard, 0.1) + np.quantile(port, 0.9)) / 2
    times, path = np.array([sightings[index].time for index in seen]), course.place(progress[seen] + middle, keel)
    first, sight = sightings[seen[0]].sight, sightings[seen[-1]].sight
    if not goes_by(path, course.heading(path[[0, -1]]), length, first, sight):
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
        outlines=[outline - (0, keel) for outline in hull],
        sight=sight,
    )
