"""Searches one scene: windows, scaled tiles, the detector, merged boxes, located ships."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import cv2
import numpy as np

from swintfrm.detections import Detections
from swintfrm.findings import Findings, Location
from swintfrm.scenes.land import Land
from swintfrm.scenes.locate import Locator, ground_steps
from swintfrm.scenes.measure import measure_ship
from swintfrm.scenes.options import SceneOptions
from swintfrm.scenes.raster import Raster
from swintfrm.scenes.scaling import SceneScaling
from swintfrm.scenes.screen import worth_a_look
from swintfrm.scenes.tiles import Window, merge_tiles, tile_grid

_KNOWN_SPACING = (3.0, 12.0)  # metres a pixel at which the network has seen ships
_MOST_ZOOM = 3.0
_TILE, _OVERLAP = 1024, 160  # in the network's pixels; 160 is a 400 m ship at the finest spacing
_PREVIEW_SIDE = 1600
LONGEST_SHIP = 500  # metres: the longest hull ever built, Prelude's, has 488


class Look(NamedTuple):
    """One pass of the network. Each polarisation has its own, since any blend hides ships that one of them shows."""

    window: Window
    bands: list[int]


TileDetector = Callable[
    [Sequence[Look], Callable[[Look], tuple[Any, np.ndarray | None]]],
    Iterator[tuple[Any, Detections | None]],
]
"""Given looks, and a function from one to a context and its grey pixels, yields each context and its ships."""


def zoom_for(spacing: np.ndarray) -> np.ndarray:
    """Enlargement in x and y that makes pixels square, and of a size that the network knows."""
    return spacing / max(np.clip(spacing.min(), *_KNOWN_SPACING), spacing.max() / _MOST_ZOOM)


def _resized(grey: np.ndarray, zoom: np.ndarray) -> np.ndarray:
    size = np.maximum(np.multiply(grey.shape[::-1], zoom).round(), 1).astype(int)
    return cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA if zoom.max() < 1 else cv2.INTER_LINEAR)


def _from_the_top[Result](read: Callable[[np.ndarray], Result], boxes: np.ndarray) -> list[Result]:
    """Each box's result, in the boxes' order. They are read downwards, since a zipped file is slow backwards."""
    results = {index: read(boxes[index]) for index in np.argsort(boxes[:, 1])}
    return [results[index] for index in sorted(results)]


class SceneSearch:
    """`fixed_side` is the input size of a model that has one; its tiles are then exactly that large."""

    def __init__(self, raster: Raster, options: SceneOptions, fixed_side: int | None = None) -> None:
        self.raster, self.options, self.fixed_side = raster, options, fixed_side
        size = np.array([raster.width, raster.height])
        self.land: Land | None = None
        self.zoom: np.ndarray = np.ones(2)
        if raster.locate:
            zoom = zoom_for(np.hypot(*ground_steps(raster.locate, size / 2).T))
            self.zoom = np.where(np.abs(zoom - 1) < 0.05, 1, zoom)
            if options.land != "none":
                self.land = Land(options.land, raster.locate, raster.width, raster.height)
        self.scaling = SceneScaling(raster, self.land, options.values)
        side = fixed_side or _TILE
        self.tile_side, self.overlap = (int(length / self.zoom.max()) for length in (side, min(_OVERLAP, side // 3)))

    def _tile(self, look: Look) -> tuple[Any, np.ndarray | None]:
        """The pixels to search, with the origin and scale that bring boxes back to the scene."""
        window = look.window
        if self.land and self.land.covers(window):
            return None, None
        grey = self.scaling.grey(window, look.bands)
        part = worth_a_look(grey) if self.options.skip_empty_sea else Window(0, 0, *window.size)
        if part is None or not grey.any():
            return None, None
        pixels = _resized(grey[part.top : part.bottom, part.left : part.right], self.zoom)
        scale = np.divide(part.size, pixels.shape[::-1])
        if self.fixed_side:
            pixels = np.pad(pixels, [(0, max(self.fixed_side - side, 0)) for side in pixels.shape])
        return (window, np.add(window[:2], part[:2]), scale), pixels

    def run(self, name: str, detect: TileDetector, pictures: bool = False, shift: int = 0) -> Findings:
        raster = self.raster
        windows = tile_grid(raster.width, raster.height, self.tile_side, self.overlap, shift)
        tiles = []
        for context, found in detect(
            [Look(window, view) for window in windows for view in self.scaling.views], self._tile
        ):
            if found is not None:
                window, origin, scale = context
                boxes = (found.boxes * np.tile(scale, 2) + np.tile(origin, 2)).clip(
                    np.tile(window[:2], 2), np.tile(window[2:], 2)
                )
                tiles.append((window, found._replace(boxes=boxes)))
        found = merge_tiles(tiles, raster.width, raster.height, self.overlap)
        note = f"{self.scaling.describe()}; searched {len({window for window, _ in tiles})} of {len(windows)} tiles"
        if land := self.land:
            centres = (found.boxes[:, :2] + found.boxes[:, 2:]) / 2
            inland = np.array([land.is_inland(centre, self.options.land_margin) for centre in centres], bool)
            found = found.only(~inland)
            note += f"; left out {inland.sum()} on land"
        findings = Findings(name, found, raster.width, raster.height, note)
        if locate := raster.locate:
            locations = _from_the_top(lambda box: self._location(box, locate), found.boxes)
            too_long = np.array([location.length_m > LONGEST_SHIP for location in locations], bool)
            findings.found, findings.locations = found.only(~too_long), list(compress(locations, ~too_long))
            if too_long.any():
                findings.note += f"; left out {too_long.sum()} longer than {LONGEST_SHIP} m"
        if pictures:
            findings.chips = _from_the_top(
                lambda box: self.scaling.grey(self._around(box), follow_sea=False), findings.found.boxes
            )
            findings.picture = self._preview()
        return findings

    def _around(self, box: np.ndarray) -> Window:
        centre, reach = (box[:2] + box[2:]) / 2, max((box[2:] - box[:2]).max(), 16)
        start, stop = (centre - reach).clip(0), np.minimum(centre + reach + 1, (self.raster.width, self.raster.height))
        return Window(*start.astype(int).tolist(), *stop.astype(int).tolist())

    def _location(self, box: np.ndarray, locate: Locator) -> Location:
        centre, window = (box[:2] + box[2:]) / 2, self._around(box)
        pixels = self.scaling.grey(window) if self.scaling.picture_step else self.scaling.amplitude(window)
        shape = measure_ship(pixels, box - np.tile(window[:2], 2), ground_steps(locate, centre))
        lon, lat = locate(centre[None])[0].tolist()
        length, width, heading = (round(value, 1) for value in shape)
        return Location(round(lon, 6), round(lat, 6), length, width, heading, self.raster.time_of(centre[1]))

    def _preview(self) -> np.ndarray:
        width, height = self.raster.width, self.raster.height
        factor = -(-max(width, height) // _PREVIEW_SIDE)
        preview = np.zeros((-(-height // factor), -(-width // factor)), np.uint8)
        for window in tile_grid(width, height, factor * -(-_TILE // factor), 0):
            left, top, right, bottom = (-(-edge // factor) for edge in window)
            grey = self.scaling.grey(window, follow_sea=False)
            preview[top:bottom, left:right] = cv2.resize(
                grey, (right - left, bottom - top), interpolation=cv2.INTER_AREA
            )
        return preview
