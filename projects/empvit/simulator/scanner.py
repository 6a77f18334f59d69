"""A simulated LMS511: rays cast at outlines, with its noise, dropouts and spray."""

from collections.abc import Sequence

import numpy as np

from empvit.scans.scan import Scan, bearings_of

_NOISE_AT, _NOISE = (10, 20, 30), (0.006, 0.008, 0.014)  # metres, from the scanner's data sheet


def place(outline: np.ndarray, x: float, y: float, heading_deg: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(heading_deg)), np.sin(np.radians(heading_deg))
    return outline @ np.array([[cos, sin], [-sin, cos]]) + (x, y)


def cast_rays(outline: np.ndarray, angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Range to a closed outline in front of the scanner (inf for a miss), and the cosine of incidence."""
    edges = np.roll(outline, -1, axis=0) - outline
    crossed = np.searchsorted(angles, bearings_of(outline))
    first, counts = np.minimum(crossed, np.roll(crossed, -1)), np.abs(np.roll(crossed, -1) - crossed)
    edge = np.repeat(np.arange(len(outline)), counts)
    ray = first[edge] + np.arange(len(edge)) - np.repeat(counts.cumsum() - counts, counts)
    (x, y), (dx, dy), bearing = outline[edge].T, edges[edge].T, np.radians(angles[ray])
    across = np.cos(bearing) * dy - np.sin(bearing) * dx
    distances = (x * dy - y * dx) / across
    ranges, incidence = np.full(len(angles), np.inf), np.zeros(len(angles))
    np.minimum.at(ranges, ray, distances)
    nearest = distances == ranges[ray]
    incidence[ray[nearest]] = (np.abs(across) / np.hypot(dx, dy))[nearest]
    return ranges, incidence


def scan_outlines(
    outlines: Sequence[np.ndarray], rng: np.random.Generator, step: float = 1 / 6, time: float | None = None
) -> Scan:
    """One 190-degree sweep at `step` degrees. Angles are 0 straight ahead."""
    angles = np.arange(-95, 95 + step / 2, step)
    ranges: np.ndarray = np.full(len(angles), np.inf)
    incidence: np.ndarray = np.zeros(len(angles))
    for outline in outlines:
        hit, cosine = cast_rays(outline, angles)
        ranges, incidence = np.minimum(ranges, hit), np.where(hit < ranges, cosine, incidence)
    hit = np.isfinite(ranges)
    ranges += rng.normal(0, np.interp(ranges, _NOISE_AT, _NOISE))
    lost = rng.random(len(angles)) < rng.uniform(0, 0.08) + 0.6 * (incidence < 0.12)
    ranges[lost] = np.inf
    near_target = np.convolve(hit, np.ones(21), "same") > 0
    spray = near_target & (rng.random(len(angles)) < rng.uniform(0, 0.03))
    if np.isfinite(ranges).any():
        ranges[spray] = ranges.min() - rng.uniform(0, 1.5, spray.sum())
    return Scan.from_ranges(angles, ranges, time=time)


def views_around(outline: np.ndarray, count: int, rng: np.random.Generator) -> list[Scan]:
    """Scans from about evenly spaced sides, each from its own distance and bearing."""
    start, step = rng.uniform(0, 360), rng.choice([1 / 6, 1 / 6, 1 / 4, 1 / 3, 1 / 2])
    scans = []
    for view in range(count):
        # A coarser step is used from nearer, so that a bow still gets a dozen echoes.
        distance, bearing = np.abs(outline).max() + rng.uniform(2, 1 + 2.5 / step), rng.uniform(-35, 35)
        heading = bearing + start + 360 * view / count + rng.uniform(-15, 15)
        x, y = distance * np.cos(np.radians(bearing)), distance * np.sin(np.radians(bearing))
        scans.append(scan_outlines([place(outline, x, y, heading)], rng, float(step)))
    return scans


def passing(outline: np.ndarray, rng: np.random.Generator, offset: float = 9.0, start_time: float = 0.0) -> list[Scan]:
    """25 Hz scans of a boat that crosses at 4 m/s, `offset` metres out, with a quay wall behind it."""
    quay = np.array([(offset + 8, -30), (offset + 9, -30), (offset + 9, 30), (offset + 8, 30)])
    times = np.arange(0, 8, 0.04)
    return [
        scan_outlines(
            [quay, *[place(outline, offset, 4 * (time - 4), 90)] * bool(1.5 < time < 6.5)],
            rng,
            time=start_time + time,
        )
        for time in times
    ]
