"""Ships to paste: cut out of labelled images, or simulated."""

from typing import NamedTuple

import cv2
import numpy as np

from swintfrm.data.harbours.draws import log_uniform, relief
from swintfrm.data.outlines import HULL, warp

_SHORTEST_CUT_OUT = 24  # pixels: a shorter ship shows more of the radar's blur than of itself
_MARGIN = 4


class Hull(NamedTuple):
    """A ship that lies along the x axis, in the middle of its patch."""

    amplitude: np.ndarray
    """float32, 0 around the ship and about 1 on it."""
    outline: np.ndarray
    """(32, 2) from the middle of the patch."""
    label: int
    length: float
    width: float


def cut_out(pixels: np.ndarray, outline: np.ndarray, label: int) -> Hull | None:
    """The ship within `outline`, without the sea under it. None if it is short, or cut by the image's edge."""
    centre = outline.mean(0)
    axes = np.linalg.svd(outline - centre, full_matrices=False).Vh  # the long axis first
    upright = (outline - centre) @ axes.T
    length, width = np.ptp(upright, axis=0)
    is_whole = (outline > 2).all() and (outline < np.subtract(pixels.shape[::-1], 2)).all()
    if length < max(_SHORTEST_CUT_OUT, 2 * width) or not is_whole:
        return None
    size = np.array([length, width]).astype(int) + 2 * _MARGIN
    patch = warp(pixels, np.column_stack([axes, size / 2 - axes @ centre]), *size.tolist()).astype(np.float32)
    inside = cv2.fillConvexPoly(np.zeros_like(patch), (upright + size / 2 - 0.5).round().astype(np.int32), (1,))
    sea = np.median(patch[inside == 0])
    ship = (patch - sea).clip(0) * cv2.GaussianBlur(cv2.dilate(inside, None), (0, 0), 1)
    return Hull(ship / max(np.percentile(ship[inside > 0], 80), 1), upright, label, length, width)


def simulated_hull(rng: np.random.Generator) -> Hull:
    """A deck with sides, hatches, a superstructure and single reflectors, each of a random brightness."""
    length, width = 64, round(64 / rng.uniform(3.5, 7.5))
    shape = (width + 2 * _MARGIN, length + 2 * _MARGIN)
    is_barge = rng.random() < 0.35
    outline = (np.sign(HULL) * np.abs(HULL) ** 0.5 if is_barge else HULL) * (length / 2, width / 2)
    corners = (outline + np.divide(shape[::-1], 2) - 0.5).round().astype(np.int32)
    inside = cv2.fillConvexPoly(np.zeros(shape, np.float32), corners, (1,))
    deck = np.full(shape, log_uniform(0.08, 1, rng), np.float32)
    if rng.random() < 0.5:
        deck[:, :: rng.integers(5, 13)] += rng.uniform(0.3, 1.5)
    sides = inside - cv2.erode(inside, None, iterations=2)
    deck += sides * np.linspace(rng.uniform(0, 1.2), rng.uniform(0, 1.2), shape[0], dtype=np.float32)[:, None]
    if rng.random() < 0.6:
        deck[:, _MARGIN + 2 : _MARGIN + rng.integers(7, 16)] += rng.uniform(0.5, 2)
    for feature_size in (3, 8):
        deck *= np.exp(rng.uniform(0.15, 0.6) * relief(shape, feature_size, rng))
    ship = deck * inside
    return Hull(ship / np.percentile(ship[inside > 0], 70), outline, 0, length, width)
