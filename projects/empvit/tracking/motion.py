"""Works out how a finished track moved: its course, and how far along that it was in each scan."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.polynomial import polyvander
from scipy import sparse
from scipy.sparse.linalg import spsolve

from empvit.tracking.course import Course
from empvit.tracking.tracks import Sighting

_END_ERROR, _AVERTED_END_ERROR = 0.08, 3.0  # metres
AVERTED = 0.35  # the sine of the angle past abeam, beyond which a hull may hide its own end
_SPEED_CHANGE = 0.3  # metres a second, in one second
_BEND_METRES = 12.0  # of travel for each degree of the course's polynomial
_ECHOES_A_SCAN, _SIDE_KNOTS = 15, 24
_SIDE_SLOPE = 0.7  # steeper surfaces are the transom and the blunt of the bow
_STRAIGHTNESS = 0.0007  # keeps the course straight where few echoes speak of it


def _measured_ends(sightings: Sequence[Sighting], course: Course) -> tuple[np.ndarray, np.ndarray]:
    """(scans, 2) the place of the stern and the bow along the course, and each one's error; infinite in shadow."""
    headings = course.heading(np.array([points.mean(0) for _, points in sightings]))
    found = [sighting.ends(heading) for sighting, heading in zip(sightings, headings, strict=True)]
    ends, is_clear = np.array([ends for ends, _ in found]), np.array([is_clear for _, is_clear in found])
    past_abeam = (ends * course.heading(ends)).sum(-1) * (-1, 1) / np.linalg.norm(ends, axis=-1)
    errors = np.where(past_abeam < AVERTED, _END_ERROR, _AVERTED_END_ERROR)
    return course.straighten(ends)[..., 0], np.where(is_clear, errors, np.inf)


def _progress_along(sightings: Sequence[Sighting], course: Course) -> np.ndarray:
    """The place of the middle in each scan: the smoothest motion of one length that explains the ends."""
    ends, errors = _measured_ends(sightings, course)
    errors = np.minimum(errors, 100)  # keeps the equations solvable if no end is ever clear
    count, intervals = len(ends), np.diff([sighting.time for sighting in sightings])
    # The unknowns are the middle in each scan, and last the half length.
    to_ends = sparse.hstack(
        [sparse.kron(sparse.eye_array(count), [[1], [1]]), np.tile([[-1], [1]], (count, 1))]
    ).tocsr()
    to_speeds = sparse.diags_array(
        [-1 / intervals, 1 / intervals], offsets=[0, 1], shape=(count - 1, count + 1)
    ).tocsr()
    changes = to_speeds[1:] - to_speeds[:-1]
    smoothness = changes.T @ sparse.diags_array(2 / (intervals[1:] + intervals[:-1]) / _SPEED_CHANGE**2) @ changes
    ends, errors, residuals = ends.ravel(), errors.ravel(), np.zeros(2 * count)
    outward = np.tile([-1, 1], count)
    for tolerance in (1, 12, 6, 3, 2, 2, 2):  # spray and lost echoes give wild ends, which count less in each round
        # An end that may be hidden still shows how far the hull reaches at least.
        errors_now = np.where(outward * residuals < 0, _END_ERROR, errors)
        weights = 1 / (errors_now**2 + (residuals / tolerance) ** 2)
        normal = to_ends.T @ sparse.diags_array(weights) @ to_ends + smoothness
        solution = spsolve(normal.tocsc(), to_ends.T @ (weights * ends))
        residuals = to_ends @ solution - ends
    return solution[:-1]


def _curve_under_hull(
    ahead: np.ndarray, aside: np.ndarray, stations: np.ndarray, domain: tuple[float, float], degree: int
) -> Polynomial:
    """Fit the course together with the hull's side at each station.

    A boat shows its bow first and its stern last. Both lie further off than its side, which would bend the curve.
    """
    knots, step = np.linspace(stations.min(), stations.max(), _SIDE_KNOTS, retstep=True)
    side = (1 - np.abs(stations[:, None] - knots) / max(step, 1e-3)).clip(0)
    terms = np.hstack([polyvander(np.interp(ahead, domain, (-1, 1)), degree)[:, 1:], side])
    straightness = len(aside) * np.diag([0, *[_STRAIGHTNESS] * (degree - 1), *[0] * _SIDE_KNOTS])
    residuals = np.zeros(len(aside))
    for tolerance in (1, 0.4, 0.2, 0.1, 0.05, 0.05):  # metres; spray and the far side fit no such line
        weighted = terms.T / (1 + (residuals / tolerance) ** 2)
        solution = np.linalg.lstsq(weighted @ terms + straightness, weighted @ aside)[0]
        residuals = terms @ solution - aside
    return Polynomial([np.median(side @ solution[degree:]), *solution[:degree]], domain)


def motion_of(sightings: Sequence[Sighting]) -> tuple[Course, np.ndarray]:
    """The course, in the direction of travel, and the metres along it in each scan."""
    # The same number from every scan, or the nearest scans would decide alone.
    samples = np.array([points[np.linspace(0, len(points) - 1, _ECHOES_A_SCAN).astype(int)] for _, points in sightings])
    moved, points = samples[-1].mean(0) - samples[0].mean(0), samples.reshape(-1, 2)
    axis = np.linalg.eigh(np.cov(points.T))[1][:, 1]
    x, y = axis if axis @ moved >= 0 else -axis
    frame = np.array([[x, -y], [y, x]])
    ahead, aside = (points @ frame).T
    course = Course(frame, Polynomial.fit(ahead, aside, 1))
    degree = min(1 + int(np.hypot(*moved) / _BEND_METRES), 4)
    for _ in range(2):
        straightened = course.straighten(samples)
        stations = straightened[..., 0] - _progress_along(sightings, course)[:, None]
        along, across = np.abs(np.diff(straightened, axis=1)).transpose(2, 0, 1)
        on_side = np.pad(across < _SIDE_SLOPE * along, ((0, 0), (1, 1)))
        on_side = (on_side[:, 1:] & on_side[:, :-1]).ravel()
        if on_side.sum() > 3 * _SIDE_KNOTS:
            domain = (ahead.min(), ahead.max())
            curve = _curve_under_hull(ahead[on_side], aside[on_side], stations.ravel()[on_side], domain, degree)
            course = Course(frame, curve)
    return course, _progress_along(sightings, course)
