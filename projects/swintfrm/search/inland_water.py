"""Lakes and rivers, which the coastline counts as land. They are found in the image: water is even, or dark."""

import cv2
import numpy as np

CELL = 4  # pixels
_GREYS_PER_DB = 4  # OpenCV's wide median filters take only 8 bits
_NEIGHBOURHOOD = (15, 15)  # cells: most fields and city blocks are smaller
_LEAST_SIDE = 25  # cells: a smaller chip is mostly its ship and sidelobes, and is given the benefit of the doubt
# Chosen on Sentinel-1 chips of land, and on the water around the ships of SSDD, HRSID and OpenSARShip.
_SPECKLE_SHARE, _MOST_DARK_CELLS = 0.4, 0.12
_DARKER_THAN_BANKS_DB = 5
_BRIGHTEST_DB = 9  # over the sea: wind can roughen a lake by this much
_RING, _LEAST_WATER_IN_RING = 6, 0.3  # a ship at a quay, or in its own sidelobes, has water on one side only


def _speckle_db(amplitude: np.ndarray) -> float:
    """The usual difference between pixels that are just too far apart to share their speckle."""
    left, right = amplitude[::2, :-3:2], amplitude[::2, 3::2]
    both = (left > 0) & (right > 0)
    return float(np.median(np.abs(20 * np.log10(left[both] / right[both])))) if both.any() else 0.0


def water_cells(amplitude: np.ndarray) -> np.ndarray:
    """Whether each square of CELL pixels looks like water. `amplitude` is relative to the scene's sea level."""
    size = [max(side // CELL, 1) for side in amplitude.shape[::-1]]
    cells = cv2.resize(amplitude, size, interpolation=cv2.INTER_AREA)
    has_data = cells > 0
    if max(size) < _LEAST_SIDE or not has_data.any():
        return has_data
    greys = (128 + _GREYS_PER_DB * 20 * np.log10(cells.clip(1e-3))).clip(0, 255).astype(np.uint8)
    greys = cv2.medianBlur(greys, 3)  # takes out most speckle, and thin sidelobes
    level, usual = ((x - 128.0) / _GREYS_PER_DB for x in (greys, cv2.medianBlur(greys, _NEIGHBOURHOOD[0])))

    # Land has texture beyond its speckle. Only its dark patches count, since ships make bright ones on water too.
    tolerance = _SPECKLE_SHARE * _speckle_db(amplitude)
    dark_patches = has_data & (level < usual - tolerance)
    is_even = cv2.blur(dark_patches.astype(np.float32), _NEIGHBOURHOOD) < _MOST_DARK_CELLS
    is_open_water = is_even & (level <= usual + 2 * tolerance)
    is_between_banks = level < np.percentile(level[has_data], 80) - _DARKER_THAN_BANKS_DB
    return (is_open_water | is_between_banks) & has_data & (level < _BRIGHTEST_DB)


def cell_centres(water: np.ndarray) -> np.ndarray:
    """(cells, 2) x and y in pixels, in the order of `water.ravel()`."""
    rows, columns = np.indices(water.shape).reshape(2, -1)
    return (np.stack([columns, rows], 1) + 0.5) * CELL


def is_afloat(water: np.ndarray, box: np.ndarray) -> bool:
    """Whether enough of the cells around a box, which is in pixels, are water."""
    centres = cell_centres(water)
    outside = np.maximum(box[:2] - centres, centres - box[2:]).max(1)
    ring = water.ravel()[(outside > 0) & (outside <= _RING * CELL)]
    return bool(ring.sum() >= _LEAST_WATER_IN_RING * len(ring))
