"""Removes spray and stray echoes from a boat's points."""

import numpy as np
from scipy.spatial import KDTree

from empvit.scans.scan import bearings_of


def drop_isolated_points(points: np.ndarray, isolation: float) -> np.ndarray:
    """Keep the points that go on from their neighbours in the sweep, in the order of the sweep.

    A point goes if it stands `isolation` metres in front of or behind the median of the five beams
    around it, or if it is far from all other points, for the spacing of this boat's.
    """
    if len(points) < 5:
        return points
    turn = (bearings_of(points) - bearings_of(points.mean(0, keepdims=True)) + 180) % 360
    points = points[np.argsort(turn, kind="stable")]
    ranges = np.hypot(*points.T)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(ranges, 2, mode="edge"), 5)
    points = points[np.abs(ranges - np.median(around, axis=1)) <= isolation]
    if len(points) < 5:
        return points
    nearest = KDTree(points).query(points, k=2)[0][:, 1]
    return points[nearest <= max(3 * isolation, 6 * np.median(nearest))]
