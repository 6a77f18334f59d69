"""Makes the network's three channels, each from -1 to 1."""

from functools import cache

import cv2
import numpy as np

from empvit.contours.gasf import angular_field, resample


@cache
def _colour_tables() -> np.ndarray:
    """(3, 256) red, green and blue of viridis."""
    bgr = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], cv2.COLORMAP_VIRIDIS)[0]
    return np.ascontiguousarray(bgr.T[::-1] / 127.5 - 1, np.float32)


def pseudo_colour(field: np.ndarray) -> np.ndarray:
    """The paper's way: (3, size, size) RGB through a colour map."""
    levels = cv2.convertScaleAbs(field, alpha=128, beta=127.5)
    image = np.empty((3, *field.shape), np.float32)
    for plane, table in zip(image, _colour_tables(), strict=True):
        cv2.LUT(levels, table, plane)
    return image


def with_detail_fields(field: np.ndarray, series: np.ndarray) -> np.ndarray:
    """The field, and the fields of the series' slope and roughness, which a small image would lose."""
    size = len(field)
    series = (series - series.mean()) / max(series.std(), 1e-6)
    slope = resample(np.gradient(series), size) * len(series) / 40
    bends = resample(np.abs(np.gradient(np.gradient(series))), size) * len(series)
    scaled = (0.5 + 0.5 * slope / (1 + np.abs(slope)), bends / (2 + bends))
    return np.stack([field, *map(angular_field, scaled)])
