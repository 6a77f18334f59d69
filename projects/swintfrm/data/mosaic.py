"""Small training images packed with ships: most of a SAR image is sea that teaches nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from swintfrm.data.degrade import degrade
from swintfrm.data.harbours.hulls import cut_out
from swintfrm.data.harbours.maker import HarbourMaker
from swintfrm.data.outlines import ship_outlines, visible_boxes, warp
from swintfrm.data.packing import Packing, Tile
from swintfrm.data.splits import LabelledImage
from swintfrm.imagery.reading import read_image
from swintfrm.imagery.zoom import resized

_FLIPS = np.array([np.diag([x, y])[::order] for x in (1.0, -1.0) for y in (1, -1) for order in (1, -1)])
_CACHED_IMAGES = 2048
_CACHED_PIXELS = 1_500_000  # larger images are read each time, which bounds the cache at 3 GB


def _read(path: Path, width: int, height: int) -> np.ndarray:
    return resized(read_image(path), width, height)


_read_cached = lru_cache(_CACHED_IMAGES)(_read)


def _pixels(image: LabelledImage) -> np.ndarray:
    read = _read_cached if image.width * image.height <= _CACHED_PIXELS else _read
    return read(image.path, image.width, image.height)


def find_structures(pixels: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(places, 2) x and y of bright things that are not ships: land, quays, rocks, sidelobes."""
    coarse = cv2.resize(pixels, [max(side // 8, 1) for side in pixels.shape[::-1]], interpolation=cv2.INTER_AREA)
    bright = coarse > 1.5 * np.percentile(coarse, 20) + 35
    for left, top, right, bottom in (boxes / 8).astype(int):
        bright[max(top - 1, 0) : bottom + 2, max(left - 1, 0) : right + 2] = False
    return (np.argwhere(bright)[:, ::-1] * 8 + 4).astype(np.int16)


def land_patch(pixels: np.ndarray, boxes: np.ndarray, places: np.ndarray) -> np.ndarray | None:
    """The square that holds the most of `find_structures`' places and no ship, if it is mostly land."""
    cells = np.zeros([side // 8 + 1 for side in pixels.shape], np.float32)
    cells[places[:, 1] // 8, places[:, 0] // 8] = 1
    for left, top, right, bottom in (boxes / 8).astype(int):
        cells[top : bottom + 1, left : right + 1] = -1000
    for side in (24, 16, 10):  # in cells of 8 px
        if min(cells.shape) > side:
            shares = cv2.matchTemplate(cells, np.ones((side, side), np.float32), cv2.TM_CCORR) / side**2
            _, share, _, (left, top) = cv2.minMaxLoc(shares)
            if share > 0.7:
                return pixels[8 * top : 8 * (top + side), 8 * left : 8 * (left + side)]
    return None


@dataclass(frozen=True)
class MosaicRecipe:
    """The fields from `native` on are probabilities."""

    size: int = 256
    scales: tuple[float, float] = (0.33, 2.0)
    sea_margins: tuple[float, float] = (24, 110)
    """By how many pixels a tile is wider and higher than its ship, in an image without land."""
    land_margins: tuple[float, float] = (48, 240)
    native: float = 0.25
    """A tile keeps its pixels unresampled, as at test time."""
    rotate: float = 0.3
    """A tile turns by any angle, if its image has rotated boxes to recompute the upright ones from."""
    degrade: float = 0.4
    background: float = 0.2
    """A tile is cut around land or sea instead of a ship."""
    open_sea: float = 0.35
    """An image without land is used when drawn; one with land always is."""
    wide: float = 0.0
    """An image starts with one wide view of any place, which is mostly empty sea, as at test time."""
    harbour: float = 0.0
    """Each of two large tiles is a simulated harbour."""
    fleet: float = 0.0
    """A real tile gets more ships pasted onto its water."""


class View(NamedTuple):
    """What a tile will show."""

    image: LabelledImage
    linear: np.ndarray
    """(2, 2) flip, turn and scale."""
    subject: np.ndarray
    """(points, 2) outline of the ship to show whole, or one place, in the image's pixels."""
    width: int
    height: int


class MosaicMaker:
    """Builds each training image from tiles of random images, each a little larger than the ship in it."""

    def __init__(self, images: Sequence[LabelledImage], recipe: MosaicRecipe, rng: np.random.Generator) -> None:
        self.images, self.recipe, self.rng = images, recipe, rng
        self._structures: dict[Path, np.ndarray] = {}
        self._outlines: dict[Path, np.ndarray] = {}

    def __call__(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pixels (size, size), boxes (ships, 4) and labels."""
        size = self.recipe.size
        canvas = np.empty((size, size), np.uint8)
        packing, boxes, labels = Packing(size), [], []

        def place(tile: Tile, pixels: np.ndarray, tile_boxes: np.ndarray, tile_labels: np.ndarray) -> None:
            canvas[tile.top : tile.top + tile.height, tile.left : tile.left + tile.width] = pixels
            boxes.append(tile_boxes + np.array([tile.left, tile.top] * 2))
            labels.append(tile_labels)

        if self.recipe.wide and self.rng.random() < self.recipe.wide:
            tile = packing.take(*(size * self.rng.uniform(0.7, 1.2, 2)).astype(int).tolist())
            place(tile, *self._tile(self._draw_wide_view(tile), tile.width, tile.height))
        for _ in range(self.rng.binomial(2, self.recipe.harbour)):
            if packing.free:
                tile = packing.take(*(size * self.rng.uniform(0.35, 0.75, 2)).astype(int).tolist())
                place(tile, *self._harbours.harbour(tile.width, tile.height, self.rng))
        waiting = self._views_to_cover(sum(space.width * space.height for space in packing.free))
        while packing.free:
            view = waiting.pop() if waiting else self._draw_view()
            # Passing over what does not fit ends when only scraps are left, for which ships are shrunk.
            if not packing.has_room(view.width, view.height) and self.rng.random() < 0.6:
                continue
            tile = packing.take(view.width, view.height)
            place(tile, *self._tile(view, tile.width, tile.height))
        return canvas, np.concatenate(boxes).astype(np.float32), np.concatenate(labels)

    @cached_property
    def _harbours(self) -> HarbourMaker:
        """With the ships and the land of a sample of the images."""
        hulls, patches = [], []
        for image in self.images[:: len(self.images) // _CACHED_IMAGES + 1]:
            if self._has_land(image):
                patches.append(land_patch(_pixels(image), image.boxes, self._structures_in(image)))
            elif image.rotated is not None:
                ships = zip(self._outlines_in(image), image.labels.tolist(), strict=True)
                hulls += [cut_out(_pixels(image), outline, label) for outline, label in ships]
        return HarbourMaker(
            [hull for hull in hulls if hull is not None],
            [patch for patch in patches if patch is not None],
            one_class=not any(image.labels.any() for image in self.images),
            label_offset=self.images[0].label_offset,
        )

    def _views_to_cover(self, area: int) -> list[View]:
        """The largest is last and is placed first, or long ships and ports would seldom find room."""
        views = []
        while area > 0:
            views.append(self._draw_view())
            area -= views[-1].width * views[-1].height
        return sorted(views, key=lambda view: view.width * view.height)

    def _structures_in(self, image: LabelledImage) -> np.ndarray:
        if image.path not in self._structures:
            self._structures[image.path] = find_structures(_pixels(image), image.boxes)
        return self._structures[image.path]

    def _outlines_in(self, image: LabelledImage) -> np.ndarray:
        if image.path not in self._outlines:
            self._outlines[image.path] = ship_outlines(image.boxes, image.rotated) + image.label_offset
        return self._outlines[image.path]

    def _has_land(self, image: LabelledImage) -> bool:
        return len(self._structures_in(image)) > 40

    def _draw_image(self) -> LabelledImage:
        while True:
            image = self.images[int(self.rng.integers(len(self.images)))]
            if self._has_land(image) or self.rng.random() < self.recipe.open_sea + 0.1 * len(image.boxes):
                return image

    def _draw_linear(self, image: LabelledImage) -> np.ndarray:
        recipe, rng = self.recipe, self.rng
        linear = _FLIPS[rng.integers(len(_FLIPS))]
        if rng.random() >= recipe.native:
            low, high = np.log(recipe.scales)
            linear = linear * np.exp(rng.triangular(low, min(max(0, low), high), high) + rng.uniform(-0.12, 0.12, 2))
            if image.rotated is not None and rng.random() < recipe.rotate:
                linear = cv2.getRotationMatrix2D((0, 0), rng.uniform(-45, 45), 1)[:, :2] @ linear
        return linear

    def _draw_view(self) -> View:
        recipe, rng, image = self.recipe, self.rng, self._draw_image()
        if len(outlines := self._outlines_in(image)) and rng.random() >= recipe.background:
            subject = outlines[rng.integers(len(outlines))]
        elif len(structures := self._structures_in(image)):
            subject = structures[rng.integers(len(structures))][None]
        else:
            subject = rng.uniform(0, (image.width, image.height), (1, 2))
        linear = self._draw_linear(image)
        low, high = recipe.land_margins if self._has_land(image) else recipe.sea_margins
        margins = low * (high / low) ** rng.random() * rng.uniform(0.75, 1.25, 2)
        width, height = np.minimum(np.ptp(subject @ linear.T, axis=0) + margins, recipe.size)
        return View(image, linear, subject, int(width), int(height))

    def _draw_wide_view(self, tile: Tile) -> View:
        image = self.images[int(self.rng.integers(len(self.images)))]
        place = self.rng.uniform(0, (image.width, image.height), (1, 2))
        return View(image, self._draw_linear(image), place, tile.width, tile.height)

    def _tile(self, view: View, width: int, height: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        matrix = self._placement(view, np.array([width, height]))
        # Coarse pixels are averages on some radars, and keep all their speckle on others.
        averaged = np.abs(matrix[:, :2]).max() < 0.6 and self.rng.random() < 0.5
        if averaged:
            fine = warp(_pixels(view.image), 2 * matrix, 2 * width, 2 * height)
            tile = cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)
        else:
            tile = warp(_pixels(view.image), matrix, width, height)
        outlines = self._outlines_in(view.image) @ matrix[:, :2].T + (matrix[:, 2] - view.image.label_offset)
        boxes, visible = visible_boxes(outlines, width, height)
        boxes, labels = boxes[visible], view.image.labels[visible]
        if self.recipe.fleet and self.rng.random() < self.recipe.fleet:
            tile, boxes, labels = self._harbours.with_fleet(tile, boxes, labels, self.rng)
        if self.rng.random() < self.recipe.degrade:
            tile = degrade(tile, boxes, self.rng)
        return tile, boxes, labels

    def _placement(self, view: View, window: np.ndarray) -> np.ndarray:
        """The (2, 3) map from the image to a tile that shows the subject whole, and little beyond the image."""
        image, subject = view.image, view.subject @ view.linear.T
        extent = np.ptp(subject, axis=0)
        shrink = 1 / max(1, (extent / (0.95 * window)).max())
        linear = view.linear * shrink
        corner = shrink * subject.min(0) - self.rng.random(2) * (window - shrink * extent)
        if self.rng.random() < 0.9:  # the rest teach the black edge of padding and of a swath
            frame = np.array([[0, 0], [image.width, 0], [0, image.height], [image.width, image.height]]) @ linear.T
            corner = corner.clip(*np.sort([frame.min(0), frame.max(0) - window], axis=0))
        return np.column_stack([linear, -corner.round()])
