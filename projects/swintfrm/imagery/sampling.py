"""A sample of a scene's pixels, from which its bands, form and sea level are worked out."""

from collections.abc import Sequence

import numpy as np

from swintfrm.imagery.radiometry import LARGEST_VALUE, as_float32
from swintfrm.imagery.raster import Band, Raster
from swintfrm.imagery.windows import Window, tile_grid

SAMPLE_SIDE = 96
_SAMPLES_ACROSS = 8
_LEAST_DATA = 1000  # pixels
_SEARCH_SIDE = 1024
_MOST_BLOCKS = 1000


def _window_at(raster: Raster, left: int, top: int) -> Window:
    return Window(left, top, min(left + SAMPLE_SIDE, raster.width), min(top + SAMPLE_SIDE, raster.height))


def spread_windows(raster: Raster) -> list[Window]:
    """An even grid, from edge to edge."""
    xs, ys = (
        np.unique(np.linspace(0, max(side - SAMPLE_SIDE, 0), _SAMPLES_ACROSS).astype(int)).tolist()
        for side in (raster.width, raster.height)
    )
    return [_window_at(raster, x, y) for y in ys for x in xs]


def _changes(values: np.ndarray) -> np.ndarray:
    """Where a pixel differs from the next, as data does and fill of any value does not."""
    return (values[:, 1:] < values[:, :-1]) | (values[:, 1:] > values[:, :-1])


def has_data(samples: Sequence[np.ndarray]) -> bool:
    return sum(int(_changes(sample).sum()) for sample in samples) >= _LEAST_DATA


def windows_on_data(raster: Raster, bands: Sequence[Band]) -> list[Window]:
    """For a scene whose data an even grid has missed, such as a narrow swath. It reads the whole scene."""
    windows = []
    for tile in tile_grid(raster.width, raster.height, _SEARCH_SIDE, 0):
        rows, columns = np.nonzero(np.any([_changes(band.read(tile)[::4]) for band in bands], 0))
        if len(rows):
            row = int(np.quantile(rows, 0.5, method="lower"))
            x, y = tile.left + int(np.median(columns[rows == row])), tile.top + 4 * row
            windows.append(_window_at(raster, max(x - SAMPLE_SIDE // 2, 0), max(y - SAMPLE_SIDE // 2, 0)))
    return windows[:: len(windows) // _SAMPLES_ACROSS**2 + 1]


def with_gaps(values: np.ndarray, nodata: float | None) -> np.ndarray:
    """float32, with NaN for no data."""
    floats = as_float32(values)
    floats[(values == 0) | (values == (nodata or 0)) | (np.abs(floats) > LARGEST_VALUE)] = np.nan
    return floats


def blocks_of(samples: Sequence[np.ndarray], side: int) -> np.ndarray:
    """(blocks, side * side) values of up to about 1,000 small squares."""
    blocks = []
    for sample in samples:
        rows, columns = (length // side for length in sample.shape)
        grid = sample[: rows * side, : columns * side].reshape(rows, side, columns, side).swapaxes(1, 2)
        step = max(round((rows * columns * len(samples) / _MOST_BLOCKS) ** 0.5), 1)
        blocks.append(grid[::step, ::step].reshape(-1, side**2))
    return np.concatenate(blocks)
