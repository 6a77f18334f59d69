"""Rectangles of a scene's pixels, and grids of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

type Locator = Callable[[np.ndarray], np.ndarray]
"""(points, 2) x and y, with a pixel's centre at 0.5, to (points, 2) longitude and latitude."""


class Window(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top


def tile_grid(width: int, height: int, size: int, overlap: int, shift: int = 0) -> list[Window]:
    """Row by row. `shift` moves every seam up and left."""
    xs, ys = (range(-shift, max(side - overlap, 1 - shift), size - overlap) for side in (width, height))
    return [Window(max(x, 0), max(y, 0), min(x + size, width), min(y + size, height)) for y in ys for x in xs]
