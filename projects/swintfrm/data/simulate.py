"""A simulated SAR scene: speckled sea, a coast, and ships whose boxes are known."""

import cv2
import numpy as np

from swintfrm.data.degrade import speckle
from swintfrm.data.harbours.draws import relief


def _hull(centre: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = rng.uniform(18, 70)
    outline = np.array([[-0.5, -0.4], [0.3, -0.5], [0.5, 0], [0.3, 0.5], [-0.5, 0.4]]) * [
        length,
        3 + length / 7,
    ]
    return (outline @ cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2] + centre).round().astype(np.int32)


def simulate_scene(width: int = 768, height: int = 512, ships: int = 9, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """8-bit amplitude (height, width) with land on the left, and up to `ships` boxes (ships, 4)."""
    rng = np.random.default_rng(seed)
    shape = (height, width)
    inland = 0.2 * width - np.arange(width) + 35 * relief(shape, 160, rng) + 6 * relief(shape, 24, rng)
    land = 95 * np.exp(0.3 * relief(shape, 20, rng) + 0.3 * relief(shape, 4, rng))
    amplitude = np.where(inland > 0, land, 26 + 2.5 * relief(shape, 90, rng))
    centres: list[np.ndarray] = []
    boxes: list[list[int]] = []
    for centre in rng.uniform(40, (width - 40, height - 40), (50 * ships, 2)):
        at_sea = inland[int(centre[1]), int(centre[0])] < -60
        if len(boxes) < ships and at_sea and all(np.linalg.norm(centre - other) > 80 for other in centres):
            hull = _hull(centre, rng)
            cv2.fillPoly(amplitude, [hull], (rng.uniform(220, 330),))
            centres.append(centre)
            boxes.append([*hull.min(0), *(hull.max(0) + 1)])
    image = cv2.convertScaleAbs(cv2.GaussianBlur(amplitude, (0, 0), 0.8) * speckle(shape, 4, 0.6, rng))
    return image, np.array(boxes, np.float32).reshape(-1, 4)
