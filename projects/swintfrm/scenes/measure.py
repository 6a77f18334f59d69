"""A ship's length, width and heading, from its pixels."""

from typing import NamedTuple

import cv2
import numpy as np

_POINTS_ACROSS = 64
_TRIMMED = 1.14  # makes up for that trim; fitted to the rotated boxes of SSDD's training images


class Shape(NamedTuple):
    length: float
    width: float
    heading: float
    """Degrees from north towards east, modulo 180: the bow cannot be told from the stern."""


def measure_ship(grey: np.ndarray, box: np.ndarray, steps: np.ndarray) -> Shape:
    """`box` is in `grey`'s pixels; `steps` (2, 2) are the metres east and north of a pixel right and down."""
    size = box[2:] - box[:2]
    offsets = (np.mgrid[:_POINTS_ACROSS, :_POINTS_ACROSS][::-1].transpose(1, 2, 0) + 0.5) / _POINTS_ACROSS * size
    smooth = cv2.GaussianBlur(grey, (0, 0), max(size.max() / 50, 0.3))
    chip = cv2.remap(
        smooth,
        (offsets + box[:2] - 0.5).astype(np.float32),
        None,
        cv2.INTER_LINEAR,
        None,
        cv2.BORDER_REPLICATE,
    )
    # Bright and dim parts of the hull count alike, or one reflector would decide the axis.
    middle = cv2.threshold(chip, 0, 1, cv2.THRESH_OTSU)[0]
    weights = ((chip - 0.6 * middle) / max(0.6 * middle, 1)).clip(0, 1).ravel() + 1e-6
    ground = offsets.reshape(-1, 2) @ steps
    _, axes = np.linalg.eigh(np.cov(ground.T, aweights=weights))
    width, length = (_extent(ground @ axis, weights) for axis in axes.T)
    return Shape(max(length, width), min(length, width), float(np.degrees(np.arctan2(*axes[:, 1])) % 180))


def _extent(positions: np.ndarray, weights: np.ndarray) -> float:
    """The span that holds all but the outer 1% of the weight on either side."""
    order = np.argsort(positions)
    low, high = np.interp([0.01, 0.99], weights[order].cumsum() / weights.sum(), positions[order])
    return float(_TRIMMED * (high - low))
