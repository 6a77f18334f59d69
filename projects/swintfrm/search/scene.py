"""Cuts a scene into the tiles that the network should see."""

from typing import NamedTuple

import numpy as np

from swintfrm.imagery.radiometry import SEA_GREY, sea_level, to_grey
from swintfrm.imagery.raster import Raster
from swintfrm.imagery.scaling import SceneScaling
from swintfrm.imagery.windows import Window, tile_grid
from swintfrm.imagery.zoom import resized, zoom_of, zoomed_size
from swintfrm.search.inland_water import CELL, water_cells
from swintfrm.search.land import Land
from swintfrm.search.options import SceneOptions
from swintfrm.search.screen import worth_a_look

_TILE, _OVERLAP = 1024, 160  # in the network's pixels; 160 is a 400 m ship at the finest spacing
_LEAST_WATER_CELLS = 60  # about what it takes to float one ship


class Look(NamedTuple):
    """One pass of the network. Each polarisation has its own, since any blend hides ships that one of them shows."""

    window: Window
    bands: list[int]


class Placement(NamedTuple):
    """Where a tile's pixels lie in the scene."""

    window: Window
    origin: np.ndarray
    scale: np.ndarray

    def to_scene(self, boxes: np.ndarray) -> np.ndarray:
        """A box that lay wholly in a tile's padding is left without area."""
        corners = boxes.reshape(-1, 2, 2) * self.scale + self.origin
        return corners.clip(self.window[:2], self.window[2:]).reshape(-1, 4)


class Scene:
    """`fixed_side` is the input size of a model that resizes its images; a large scene's tiles have that size."""

    def __init__(self, raster: Raster, options: SceneOptions, fixed_side: int | None = None) -> None:
        self.raster, self.options, self.fixed_side = raster, options, fixed_side
        self.zoom = zoom_of(raster)
        self.land: Land | None = None
        if raster.locate and options.land != "none":
            self.land = Land(options.land, raster.locate, raster.width, raster.height, options.land_layer)
        self.scaling = SceneScaling(raster, options.values, self.land.at if self.land else None)
        side = fixed_side or _TILE
        self.tile_side = int(side / self.zoom.max())
        self.overlap = int(min(_OVERLAP, side // 3) / self.zoom.max())

    def looks(self, shift: int = 0) -> list[Look]:
        """`shift` moves every seam up and left."""
        windows = tile_grid(self.raster.width, self.raster.height, self.tile_side, self.overlap, shift)
        return [Look(window, bands) for window in windows for bands in self.scaling.views]

    def relative_amplitude(self, window: Window, bands: list[int] | None = None) -> np.ndarray:
        """1 is the sea's level, in a picture too."""
        return self.scaling.amplitude(window, bands) / np.float32(SEA_GREY if self.scaling.picture_step else 1)

    def _inland_grey(self, look: Look) -> np.ndarray | None:
        """A window of mapped land, scaled to the level of its lake or river, or None if it shows no water."""
        if not self.land or not self.land.includes_lakes:
            return None
        amplitude = self.relative_amplitude(*look)
        water = water_cells(amplitude)
        if water.sum() < min(_LEAST_WATER_CELLS, water.size / 10):
            return None
        rows, columns = np.nonzero(water)
        level = 1 if self.scaling.picture_step else sea_level(amplitude[CELL * rows, CELL * columns])
        return to_grey(amplitude, level)

    def tile(self, look: Look) -> tuple[Placement, np.ndarray] | tuple[None, None]:
        """The grey pixels to search, unless the window is dry land, all nodata or empty sea."""
        window = look.window
        grey = self._inland_grey(look) if self.land and self.land.covers(window) else self.scaling.grey(*look)
        if grey is None:
            return None, None
        # A scene of one tile goes in whole, as it does in training and in `mmship test`.
        is_all = window.size == (self.raster.width, self.raster.height)
        part = worth_a_look(grey) if self.options.skip_empty_sea and not is_all else Window(0, 0, *window.size)
        if part is None or not grey.any():
            return None, None
        pixels = resized(grey[part.top : part.bottom, part.left : part.right], *zoomed_size(part.size, self.zoom))
        placement = Placement(window, np.add(window[:2], part[:2]), np.divide(part.size, pixels.shape[::-1]))
        if self.fixed_side and not is_all:
            pixels = np.pad(pixels, [(0, max(self.fixed_side - side, 0)) for side in pixels.shape])
        return placement, pixels
