"""Groups a scan's foreground points: into stretches of surface for tracking, or into whole boats that lie still."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from empvit.scans.scan import bearings_of

MIN_POINTS = 12
BOAT_SIZES = (0.8, 15.0)  # metres across, from a dinghy seen bow on
_NEIGHBOUR_METRES, _NEIGHBOUR_BEAMS = 0.2, 3.0
_BREAK = 2.0  # times the distance between neighbours


def beam_step(angles: np.ndarray) -> float:
    """Degrees between a scan's beams, many of which may have no echo."""
    steps = np.abs(np.diff(angles))
    return float(np.partition(steps, len(steps) // 4)[len(steps) // 4]) if len(steps) else 0.0


def sweep_clusters(points: np.ndarray, angles: np.ndarray) -> list[np.ndarray]:
    """Stretches of surface, in the order of the sweep. Echoes without a neighbour are rain or spray, and are left out.

    `angles` are those of the whole scan, which show how far apart its beams are.
    """
    if len(points) < 2:
        return []
    beam = np.radians(beam_step(angles))
    points = points[np.argsort(bearings_of(points), kind="stable")]
    near = np.maximum(_NEIGHBOUR_METRES, _NEIGHBOUR_BEAMS * beam * np.hypot(*points.T))
    has_neighbour = np.zeros(len(points), bool)
    for shift in (1, 2):  # a drop of rain may come between two echoes of a hull
        is_near = np.hypot(*(points[shift:] - points[:-shift]).T) <= near[shift:]
        has_neighbour[shift:] |= is_near
        has_neighbour[:-shift] |= is_near
    points, near = points[has_neighbour], near[has_neighbour]
    breaks = np.flatnonzero(np.hypot(*np.diff(points, axis=0).T) > _BREAK * near[1:]) + 1
    return [stretch for stretch in np.split(points, breaks) if len(stretch) > 1]


def cluster(points: np.ndarray, gap: float) -> list[np.ndarray]:
    """Groups that lie more than about `gap` metres apart, largest first, each in its original order."""
    if not len(points):
        return []
    # One point stands for each small cell, or a near wall would make millions of pairs.
    cells = np.floor(points / (gap / 8))
    _, first, cell = np.unique(cells[:, 0] + 1j * cells[:, 1], return_index=True, return_inverse=True)
    pairs = KDTree(points[first]).query_pairs(gap, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(first), len(first)))
    groups = connected_components(links, directed=False)[1][cell]
    return [points[groups == group] for group in np.argsort(-np.bincount(groups), kind="stable")]


def cut_boats(points: np.ndarray, gap: float) -> list[np.ndarray]:
    """The clusters that have a small boat's size and enough points to show a shape, largest first."""
    return [
        group
        for group in cluster(points, gap)
        if len(group) >= MIN_POINTS and BOAT_SIZES[0] <= np.hypot(*np.ptp(group, axis=0)) <= BOAT_SIZES[1]
    ]


def is_enclosed(points: np.ndarray) -> bool:
    """Whether echoes surround the scanner as in a room. Nothing there can be told from scenery."""
    return len(np.unique(np.degrees(np.arctan2(points[:, 1], points[:, 0])) // 2)) > 80
