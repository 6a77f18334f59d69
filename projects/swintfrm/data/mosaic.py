"""Small training images packed with ships: most of a SAR image is sea that teaches nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np

from swintfrm.data.degrade import degrade
from swintfrm.data.outlines import ship_outlines, visible_boxes
from swintfrm.data.splits import LabelledImage
from swintfrm.images import read_image

_TILE_SIDE = 128
_CACHED_IMAGES = 2048
_CACHED_PIXELS = 1_500_000  # larger images are read each time, which bounds the cache at 3 GB
_read_cached = lru_cache(_CACHED_IMAGES)(read_image)


def _pixels(image: LabelledImage) -> np.ndarray:
    return (_read_cached if image.width * image.height <= _CACHED_PIXELS else read_image)(image.path)


def find_structures(pixels: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(places, 2) x and y of bright things that are not ships: land, quays, rocks, sidelobes."""
    coarse = cv2.resize(pixels, [max(side // 8, 1) for side in pixels.shape[::-1]], interpolation=cv2.INTER_AREA)
    bright = coarse > 1.5 * np.percentile(coarse, 20) + 35
    for left, top, right, bottom in (boxes / 8).astype(int):
        bright[max(top - 1, 0) : bottom + 2, max(left - 1, 0) : right + 2] = False
    return (np.argwhere(bright)[:, ::-1] * 8 + 4).astype(np.int16)


def warp(pixels: np.ndarray, matrix: np.ndarray, width: int, height: int) -> np.ndarray:
    """Apply a (2, 3) map given for box coordinates, where a pixel's centre is at 0.5, not OpenCV's 0."""
    for_centres = matrix.copy()
    for_centres[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
    return cv2.warpAffine(pixels, for_centres, (width, height), flags=cv2.INTER_LINEAR)


@dataclass(frozen=True)
class MosaicRecipe:
    """The fields from `native` on are probabilities."""

    size: int = 256
    scales: tuple[float, float] = (0.4, 1.7)
    label_offset: float = 0.0
    """Pixels by which the ships lie right of and below their labels. A flip would double this error."""
    native: float = 0.25
    """A tile keeps its pixels unresampled, as at test time."""
    rotate: float = 0.3
    """A tile turns by any angle, if its image has rotated boxes to recompute the upright ones from."""
    degrade: float = 0.4
    background: float = 0.2
    """A tile is cut around land or sea instead of a ship."""
    open_sea: float = 0.35
    """An image without land is used when drawn; one with land always is."""


class MosaicMaker:
    """Builds each training image from tiles of about 128 pixels, each cut from a random image."""

    def __init__(self, images: Sequence[LabelledImage], recipe: MosaicRecipe, rng: np.random.Generator) -> None:
        self.images, self.recipe, self.rng = images, recipe, rng
        self._structures: dict[Path, np.ndarray] = {}
        self._outlines: dict[Path, np.ndarray] = {}

    def __call__(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pixels (size, size), boxes (ships, 4) and labels."""
        size = self.recipe.size
        canvas = np.empty((size, size), np.uint8)
        boxes, labels = [], []
        image = self._draw_image()
        for left, top, width, height in self._layout(image):
            tile, tile_boxes, tile_labels = self._tile(image, width, height)
            canvas[top : top + height, left : left + width] = tile
            boxes.append(tile_boxes + np.array([left, top, left, top]))
            labels.append(tile_labels)
            image = self._draw_image()
        return canvas, np.concatenate(boxes).astype(np.float32), np.concatenate(labels)

    def _structures_in(self, image: LabelledImage) -> np.ndarray:
        if image.path not in self._structures:
            self._structures[image.path] = find_structures(_pixels(image), image.boxes)
        return self._structures[image.path]

    def _has_land(self, image: LabelledImage) -> bool:
        return len(self._structures_in(image)) > 40

    def _draw_image(self) -> LabelledImage:
        while True:
            image = self.images[int(self.rng.integers(len(self.images)))]
            if self._has_land(image) or self.rng.random() < self.recipe.open_sea + 0.05 * len(image.boxes):
                return image

    def _layout(self, first: LabelledImage) -> list[tuple[int, int, int, int]]:
        """Left, top, width and height of each tile. Large ships and ports get room for their context."""
        size, rng = self.recipe.size, self.rng
        longest = (first.boxes[:, 2:] - first.boxes[:, :2]).max(initial=0)
        if rng.random() < (0.8 if longest > 0.75 * _TILE_SIDE else 0.4 if self._has_land(first) else 0.05):
            return [(0, 0, size, size)]
        count = max(size // _TILE_SIDE, 2)
        xs, ys = (
            pairwise(
                [
                    0,
                    *((np.arange(1, count) + rng.uniform(-0.25, 0.25, count - 1)) * size / count).astype(int),
                    size,
                ]
            )
            for _ in range(2)
        )
        return [(left, top, right - left, bottom - top) for (left, right), (top, bottom) in product(xs, ys)]

    def _tile(self, image: LabelledImage, width: int, height: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if image.path not in self._outlines:
            self._outlines[image.path] = ship_outlines(image.boxes, image.rotated) + self.recipe.label_offset
        outlines = self._outlines[image.path]
        matrix = self._placement(image, outlines, np.array([width, height]))
        tile = warp(_pixels(image), matrix, width, height)
        outlines = outlines @ matrix[:, :2].T + matrix[:, 2] - self.recipe.label_offset
        boxes, visible = visible_boxes(outlines, width, height)
        if self.rng.random() < self.recipe.degrade:
            tile = degrade(tile, boxes[visible], self.rng)
        return tile, boxes[visible], image.labels[visible]

    def _placement(self, image: LabelledImage, outlines: np.ndarray, window: np.ndarray) -> np.ndarray:
        """The (2, 3) map from the image to the tile."""
        recipe, rng = self.recipe, self.rng
        linear = np.diag(2.0 * rng.integers(2, size=2) - 1)[rng.permutation(2)]
        if rng.random() >= recipe.native:
            low, high = np.log(recipe.scales)
            linear = linear * np.exp(rng.triangular(low, min(max(0, low), high), high) + rng.uniform(-0.12, 0.12, 2))
            if image.rotated is not None and rng.random() < recipe.rotate:
                linear = cv2.getRotationMatrix2D((0, 0), rng.uniform(-45, 45), 1)[:, :2] @ linear

        if len(outlines) and rng.random() >= recipe.background:
            subject = outlines[rng.integers(len(outlines))]
            linear = linear * min(1, (0.95 * window / np.ptp(subject @ linear.T, axis=0)).min())
        elif len(structures := self._structures_in(image)):
            subject = structures[rng.integers(len(structures))][None]
        else:
            subject = rng.uniform(0, (image.width, image.height), (1, 2))

        # Anywhere that shows the subject whole, and as little as possible from beyond the image's edge.
        subject = subject @ linear.T
        corner = subject.min(0) - rng.random(2) * (window - np.ptp(subject, axis=0))
        frame = np.array([[0, 0], [image.width, 0], [0, image.height], [image.width, image.height]]) @ linear.T
        limits = np.sort([frame.min(0), frame.max(0) - window], axis=0)
        if rng.random() < 0.9:  # the rest teach the black edge of padding and of a swath
            corner = corner.clip(*limits)
        return np.column_stack([linear, -corner.round()])
