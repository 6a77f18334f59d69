"""A ship's length, width and heading from its pixels, without the radar's blur and sidelobes."""

from typing import NamedTuple

import cv2
import numpy as np

from swintfrm.imagery.radiometry import sea_level

_POINTS_ACROSS = 64
_HULL_LEVELS = (0.45, 0.65)  # of the way from the sea to the ship's bright parts, in dB; sidelobes lie below
_COARSEST_RESOLUTION = 4.5  # pixels: beyond this, a smooth background is no longer speckle

_BLUR_ACROSS = 2.0  # resolution cells that blur adds to a width, where every reflector blooms sideways
_BEAM_RATIO, _BEAM_SPREAD = 0.156, 0.2  # a ship's usual width over its length, and by what share that varies


class _Calibration(NamedTuple):
    stretch: float
    """Makes up for the dim ends that `_extent` trims."""
    blur: float
    """Resolution cells that blur adds to a length."""


_RADAR_VALUES = _Calibration(1.03, 1.35)  # fitted to AIS, on the even rows of the OpenSARShip sample
_PICTURES = _Calibration(1.1, 0.4)  # fitted to the rotated boxes of SSDD's validation images


class Shape(NamedTuple):
    length: float
    width: float
    heading: float
    """Degrees from north towards east, modulo 180: the bow cannot be told from the stern."""


def measure_ship(amplitude: np.ndarray, box: np.ndarray, steps: np.ndarray) -> Shape:
    """`amplitude` shows the ship with sea around it, and `box` is in its pixels. uint8 is taken for a
    picture, whose bright parts are clipped.

    `steps` (2, 2) are the metres east and north of a pixel to the right and of one down.
    """
    fitted = _PICTURES if amplitude.dtype == np.uint8 else _RADAR_VALUES
    amplitude = amplitude.astype(np.float32)
    offsets, weights = _hull_points(amplitude, box)
    ground = offsets @ steps
    across, along = np.linalg.eigh(np.cov(ground.T, aweights=weights)).eigenvectors.T
    cell = steps * np.array([[resolution(amplitude.T)], [resolution(amplitude)]])
    cell_along, cell_across = (float(np.linalg.norm(cell @ axis)) for axis in (along, across))

    seen_length, seen_width = (fitted.stretch * _extent(ground @ axis, weights) for axis in (along, across))
    length = max(seen_length - fitted.blur * cell_along, seen_length / 3)
    # A width of a cell or two cannot be read from the picture, so it leans on what ships of this length have.
    usual = _BEAM_RATIO * length
    trust = 1 / (1 + (cell_across / (_BEAM_SPREAD * usual)) ** 2)
    width = usual + trust * (seen_width - _BLUR_ACROSS * cell_across - usual)
    return Shape(length, float(np.clip(width, usual / 3, length)), float(np.degrees(np.arctan2(*along)) % 180))


def resolution(amplitude: np.ndarray) -> float:
    """The width at half power of the radar's blur from row to row, in pixels.

    Speckle is noise that this blur has smoothed, so neighbouring rows are the more alike the wider it is.
    """
    logs = np.log(amplitude, out=np.full_like(amplitude, np.nan), where=amplitude > 0)
    near, far = (np.abs(logs[rows:] - logs[:-rows]) for rows in (1, 4))
    near, far = near[np.isfinite(near)], far[np.isfinite(far)]
    if not len(near) or not len(far) or not (unrelated := np.median(far)):
        return 1.0
    correlation = np.clip(1 - (np.median(near) / unrelated) ** 2, 0.25, 0.999)  # 0.25 is a blur of one pixel
    return min(float(np.sqrt(2 * np.log(2) / -np.log(correlation))), _COARSEST_RESOLUTION)


def _hull_points(amplitude: np.ndarray, box: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A grid (points, 2) over the box, from its corner, and how surely each point is on the hull."""
    size = box[2:] - box[:2]
    offsets = (np.mgrid[:_POINTS_ACROSS, :_POINTS_ACROSS][::-1].transpose(1, 2, 0) + 0.5) / _POINTS_ACROSS * size
    smooth = cv2.GaussianBlur(amplitude, (0, 0), max(size.max() / 50, 0.3))
    places = (offsets + box[:2] - 0.5).astype(np.float32)
    chip = cv2.remap(smooth, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    sea = min(sea_level(amplitude), float(chip.max()) / 2) or 1  # on a black sea, the level found is the ship's
    contrast = np.log(chip.clip(sea) / sea)
    low, high = np.multiply(_HULL_LEVELS, max(np.quantile(contrast, 0.9), 0.01))
    # Bright and dim parts of the hull count alike, or one reflector would decide the axis.
    return offsets.reshape(-1, 2), ((contrast - low) / (high - low)).clip(0, 1).ravel() + 1e-6


def _extent(positions: np.ndarray, weights: np.ndarray) -> float:
    """The span that holds all but the outer 1% of the weight on either side."""
    order = np.argsort(positions)
    low, high = np.interp([0.01, 0.99], weights[order].cumsum() / weights.sum(), positions[order])
    return float(high - low)
