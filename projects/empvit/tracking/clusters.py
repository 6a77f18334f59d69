"""Cuts boats out of a scan's foreground points."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

MIN_POINTS = 12
BOAT_SIZES = (0.8, 15.0)  # metres across, from a dinghy seen bow on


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
