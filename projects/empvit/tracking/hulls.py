"""Finds the hulls in a track, once its motion is known. A tow has several; spray and birds have none."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial.polynomial import polyvander

from empvit.scans.scan import bearings_of
from empvit.tracking.course import Course
from empvit.tracking.motion import AVERTED
from empvit.tracking.tracks import Sighting

_STATION = 0.05  # metres between the places along a boat that are checked for a hull
_SOLID_SHARE = 0.4  # of the looks at a place that must find an echo
_JOINED_METRES, _JOINED_BEAMS = 0.2, 2.5  # echoes this near have hull between them
_NARROWEST_GAP, _WIDEST_DARK_PATCH = 0.2, 1.5
_END_METRES, _END_DEPTH = 0.8, 0.2  # a bow or a stern recedes from the side by this much, over its last metres
_PEOPLE_METRES = 1.0  # shorter pieces in a row are people or ducks
_ROUGHNESS = 0.08  # metres; a boat of over 4 m may have more, for its fenders and cabin
_COURSE_ERROR = 0.3  # metres by which a turning boat may seem to slip sideways between scans
_MOST_LOOKS, _FULLEST_SCANS = 80, 5


def _has_hull(stations: np.ndarray, along: np.ndarray, beam_spacing: float) -> np.ndarray:
    along = np.sort(along)
    after = np.searchsorted(along, stations).clip(1, len(along) - 1)
    is_joined = along[after] - along[after - 1] <= max(_JOINED_METRES, _JOINED_BEAMS * beam_spacing)
    return is_joined & (stations >= along[0] - beam_spacing / 2) & (stations <= along[-1] + beam_spacing / 2)


def _side_at(stations: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """How far to the left of the course the echoes at each station lie, on average."""
    index = np.round((outline[:, 0] - stations[0]) / _STATION).astype(int)
    counts, sums = np.bincount(index, minlength=len(stations)), np.bincount(index, outline[:, 1], len(stations))
    return np.interp(stations, stations[counts > 0], sums[counts > 0] / counts[counts > 0])


def _solid_shares(
    stations: np.ndarray,
    sightings: Sequence[Sighting],
    outlines: Sequence[np.ndarray],
    side: np.ndarray,
    course: Course,
) -> np.ndarray:
    """How often each station gave an echo when it was in sight. `side` (scans, stations, 2) is where it was."""
    # The scanner's reach and field of view are known only from the echoes themselves.
    echoes = np.vstack([points for _, points in sightings])
    middle = bearings_of(echoes.mean(0, keepdims=True))
    turns = (bearings_of(echoes) - middle + 180) % 360
    side_turns = ((bearings_of(side.reshape(-1, 2)) - middle + 180) % 360).reshape(side.shape[:2])
    ranges = np.linalg.norm(side, axis=-1)
    in_reach = (side_turns >= turns.min()) & (side_turns <= turns.max())
    # Seen at a slant, a hull hides its own ends and the gap to the next one.
    past_abeam = (side * course.heading(side)).sum(-1) / ranges
    squareness = np.maximum(1 - past_abeam**2, 1e-3) ** 4
    found, looked = np.zeros(len(stations)), np.zeros(len(stations))
    for index, ((sight, points), outline) in enumerate(zip(sightings, outlines, strict=True)):
        beam_spacing = np.median(np.diff(np.sort(np.radians(bearings_of(points))))) * np.hypot(*points.mean(0))
        has_hull = _has_hull(stations, outline[:, 0], beam_spacing)
        is_round_the_end = np.where(
            past_abeam[index] > 0, stations > outline[:, 0].max(), stations < outline[:, 0].min()
        )
        is_seen = in_reach[index] & sight.sees(side[index]) & ~(is_round_the_end & (abs(past_abeam[index]) > AVERTED))
        weights = squareness[index] * (has_hull | is_seen)
        found, looked = found + weights * has_hull, looked + weights
    return np.interp(stations, stations[looked > 0], found[looked > 0] / looked[looked > 0]) if looked.any() else found


def _is_gap(astern: tuple[float, float], ahead: tuple[float, float], outline: np.ndarray) -> bool:
    """A black patch on a hull gives no echo either, but the side runs straight on past it."""
    start, stop = astern[1], ahead[0]
    if stop - start > _WIDEST_DARK_PATCH or max(np.ptp(astern), np.ptp(ahead)) < _PEOPLE_METRES:
        return True
    if stop - start < _NARROWEST_GAP:
        return False
    around = outline[np.abs(outline[:, 0] - (start + stop) / 2) < (stop - start) / 2 + _END_METRES, 1]
    return len(around) < 2 or bool(np.ptp(np.quantile(around, [0.1, 0.9])) > _END_DEPTH)


def _roughness(side: np.ndarray) -> float:
    """Metres by which echoes usually lie off a parabola."""
    terms = polyvander(side[:, 0], 2)
    return float(np.median(np.abs(terms @ np.linalg.lstsq(terms, side[:, 1])[0] - side[:, 1])))


def is_smooth(outlines: Sequence[np.ndarray], length: float) -> bool:
    """A hull's side is a fair curve, and the same one in each scan. People in a bunch or birds in a flock are not."""
    middles = (outline[np.abs(outline[:, 0]) < 0.35 * length] for outline in outlines)
    sides = [side for side in middles if len(side) > 2]
    runs = (sides[start : start + _FULLEST_SCANS] for start in range(len(sides)))
    sides = max(runs, key=lambda run: sum(map(len, run)), default=[])
    limit = max(_ROUGHNESS, _ROUGHNESS * (length - 3))
    if not sides or np.median([_roughness(side) for side in sides]) > limit:
        return False
    return _roughness(np.vstack(sides)) < limit + _COURSE_ERROR


def find_hulls(
    sightings: Sequence[Sighting], outlines: Sequence[np.ndarray], progress: np.ndarray, course: Course
) -> list[tuple[float, float]]:
    """The stern and the bow of each hull. `outlines` are each scan's echoes, in metres from the track's middle."""
    # Evenly spaced over the water, so that a long wait does not outvote the rest.
    marks = np.linspace(progress.min(), progress.max(), _MOST_LOOKS)
    looks = np.unique(np.abs(progress - marks[:, None]).argmin(1))
    sightings, outlines = [sightings[index] for index in looks], [outlines[index] for index in looks]
    outline = np.vstack(outlines)
    stations = np.arange(outline[:, 0].min(), outline[:, 0].max() + _STATION, _STATION)
    side = course.place(progress[looks, None] + stations, _side_at(stations, outline))
    is_solid = _solid_shares(stations, sightings, outlines, side, course) > _SOLID_SHARE
    edges = np.flatnonzero(np.diff(is_solid, prepend=False, append=False)).reshape(-1, 2)
    hulls: list[tuple[float, float]] = []
    for stern, bow in (stations[0] + (edges - 0.5) * _STATION).tolist():
        if hulls and not _is_gap(hulls[-1], (stern, bow), outline):
            stern = hulls.pop()[0]
        hulls.append((stern, bow))
    return hulls
