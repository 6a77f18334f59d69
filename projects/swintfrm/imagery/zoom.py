"""Brings a located image's pixels to a size at which the network knows ships."""

import cv2
import numpy as np

from swintfrm.imagery.raster import Raster

_KNOWN_SPACING = (3.0, 6.67)  # metres a pixel; at 10 m, a small ship is too few pixels to tell from a glint
_MOST_ZOOM = 3.0


def zoom_of(raster: Raster) -> np.ndarray:
    """The enlargement in x and y, which also makes pixels square."""
    if raster.locate:
        from swintfrm.imagery.locate import ground_steps  # PROJ is slow to import

        spacing = np.hypot(*ground_steps(raster.locate, np.array([raster.width, raster.height]) / 2).T)
    elif raster.spacing:
        spacing = np.array(raster.spacing)
    else:
        return np.ones(2)
    zoom = spacing / max(np.clip(spacing.min(), *_KNOWN_SPACING), spacing.max() / _MOST_ZOOM)
    return np.where(np.abs(zoom - 1) < 0.05, 1, zoom)


def zoomed_size(size: tuple[int, int], zoom: np.ndarray) -> tuple[int, int]:
    width, height = np.maximum(np.multiply(size, zoom).round(), 1)
    return int(width), int(height)


def resized(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    if pixels.shape[:2] == (height, width):
        return pixels
    shrinks = width < pixels.shape[1] and height < pixels.shape[0]
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
