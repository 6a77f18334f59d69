"""Finds fill that a file does not declare as its nodata value, such as -9999 or a constant border."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from swintfrm.imagery.raster import Raster
from swintfrm.imagery.sampling import blocks_of
from swintfrm.imagery.windows import Window

_FLAT_SIDE = 16  # speckle never gives a square this large of one value
_EDGE_RUN = 64
_MOST_FILLS = 3
_LARGEST_SHIP = 4000  # pixels


def _scene_edges(raster: Raster, windows: Sequence[Window], samples: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    for window, sample in zip(windows, samples, strict=True):
        sides = (sample[:, 0], sample[0], sample[:, -1], sample[-1])
        for side, edge, scene_edge in zip(sides, window, (0, 0, raster.width, raster.height), strict=True):
            if edge == scene_edge and len(side) >= _FLAT_SIDE:
                yield side


def _long_runs(line: np.ndarray) -> np.ndarray:
    starts = np.flatnonzero(np.append(True, line[1:] != line[:-1]))
    return line[starts[np.diff(starts, append=len(line)) >= min(_EDGE_RUN, len(line))]]


def _is_clipping(value: float, samples: Sequence[np.ndarray]) -> bool:
    """A sea clipped to the lowest value, or land to the highest, is flat too; but specks of speckle break it."""
    flats = [sample == value for sample in samples]
    specks = sum(np.count_nonzero(flat[:, :-2] & ~flat[:, 1:-1] & flat[:, 2:]) for flat in flats)
    is_inside = any((sample < value).any() for sample in samples) and any((sample > value).any() for sample in samples)
    return not is_inside and bool(specks > 0.005 * sum(map(np.count_nonzero, flats)))


def find_fills(raster: Raster, windows: Sequence[Window], samples: Sequence[np.ndarray]) -> list[float]:
    """The values that cover a whole square, or a stretch of the scene's edge."""
    blocks = blocks_of(samples, _FLAT_SIDE)
    flat = blocks[(blocks == blocks[:, :1]).all(1), 0]
    if len(flat):  # a saturated ship is flat too
        flat = flat[flat < np.fmax.reduce(blocks, None)]
    runs = [_long_runs(edge) for edge in _scene_edges(raster, windows, samples)]
    values, counts = np.unique(np.concatenate([flat, *runs]), return_counts=True)
    commonest = [value for value in values[np.argsort(-counts)].tolist() if value != 0]
    return [value for value in commonest[:_MOST_FILLS] if not _is_clipping(value, samples)]


def far_below(samples: Sequence[np.ndarray]) -> float | None:
    """A negative value far under all others, such as -9999 in single pixels. `samples` have NaN for no data."""
    lowest = np.fmin.reduce([np.fmin.reduce(sample, None) for sample in samples])
    if not lowest < 0:
        return None
    others = np.concatenate([sample[sample > lowest] for sample in samples])
    return float(lowest) if len(others) and others.min() - lowest > 2 * (np.median(others) - others.min()) else None


def without_fills(values: np.ndarray, fills: Sequence[float]) -> np.ndarray:
    """With 0 in the areas of fill. A ship or a speck of sea that happens to have the same value stays."""
    for fill in fills:
        if (equal := values == fill).any():
            _, areas, boxes, _ = cv2.connectedComponentsWithStats(equal.view(np.uint8))
            is_fill = boxes[:, cv2.CC_STAT_AREA] > _LARGEST_SHIP
            is_fill[np.concatenate([areas[0], areas[-1], areas[:, 0], areas[:, -1]])] = True
            values = np.where(equal & is_fill[areas], 0, values)
    return values
