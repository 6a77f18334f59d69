"""Cuts a scene into the tiles that the network should see."""

from typing import NamedTuple

import numpy as np

from swintfrm.imagery.raster import Raster
from swintfrm.imagery.scaling import SceneScaling
from swintfrm.imagery.windows import Window, tile_grid
from swintfrm.imagery.zoom import resized, zoom_of, zoomed_size
from swintfrm.search.land import Land
from swintfrm.search.options import SceneOptions
from swintfrm.search.screen import worth_a_look

_TILE, _OVERLAP = 1024, 160  # in the network's pixels; 160 is a 400 m ship at the finest spacing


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
            self.land = Land(options.land, raster.locate, raster.width, raster.height)
        self.scaling = SceneScaling(raster, options.values, self.land.at if self.land else None)
        side = fixed_side or _TILE
        self.tile_side = int(side / self.zoom.max())
        self.overlap = int(min(_OVERLAP, side // 3) / self.zoom.max())

    def looks(self, shift: int = 0) -> list[Look]:
        """`shift` moves every seam up and left."""
        windows = tile_grid(self.raster.width, self.raster.height, self.tile_side, self.overlap, shift)
        return [Look(window, bands) for window in windows for bands in self.scaling.views]

    def tile(self, look: Look) -> tuple[Placement, np.ndarray] | tuple[None, None]:
        """The grey pixels to search, unless the window is all land, all nodata or empty sea."""
        window = look.window
        if self.land and self.land.covers(window):
            return None, None
        grey = self.scaling.grey(window, look.bands)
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
