"""Random numbers, fields and maps that the parts of a harbour share."""

import cv2
import numpy as np


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(low * (high / low) ** rng.random())


def relief(shape: tuple[int, ...], feature_size: int, rng: np.random.Generator) -> np.ndarray:
    """A smooth random field with a spread of about 1."""
    coarse = rng.standard_normal([side // feature_size + 2 for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def turn(angle: float) -> np.ndarray:
    """The (2, 2) rotation whose first column points along `angle`, in radians."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def rectangle(centre: np.ndarray, length: float, width: float, angle: float) -> np.ndarray:
    """Its (4, 2) corners in whole pixels, as OpenCV draws them."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (length / 2, width / 2)
    return (corners @ turn(angle).T + centre).round().astype(np.int32)
