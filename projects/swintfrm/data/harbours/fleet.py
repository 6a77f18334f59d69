"""Places ships on water: at anchor, side by side in rafts, and along the shore."""

import cv2
import numpy as np

from swintfrm.data.harbours.draws import log_uniform, rectangle, relief, turn
from swintfrm.data.harbours.hulls import Hull
from swintfrm.data.outlines import warp

_BLUR_MARGIN = 0.7  # pixels that the radar's blur adds to each side of a label
# Points that must lie on free water, in lengths along the keel and in widths across it.
_KEEL = np.linspace(-0.45, 0.45, 7)[:, None]
_SIDES = np.array([0, 0.3, -0.3, 0, 0.3, -0.3, 0])[:, None]


class Fleet:
    """Ships of about one size and brightness. `amplitude` holds them alone, and is 0 elsewhere."""

    def __init__(
        self, water: np.ndarray, hulls: list[Hull], length: float, brightness: float, rng: np.random.Generator
    ) -> None:
        self.hulls, self.brightness, self.rng = hulls, brightness, rng
        self.free = water.astype(np.uint8)
        self.amplitude = np.zeros(water.shape, np.float32)
        self.outlines: list[np.ndarray] = []
        self.labels: list[int] = []
        self.length = min(length, 0.7 * max(water.shape))
        # A hull is a few strong reflectors with darker deck between them.
        unevenness = rng.uniform(0.1, 1.4)
        self._glints = np.exp(unevenness * relief(water.shape, int(rng.integers(2, 4)), rng) - max(unevenness - 0.8, 0))

    def keep_clear(self, boxes: np.ndarray) -> None:
        for left, top, right, bottom in boxes.astype(int):
            self.free[top : bottom + 1, left : right + 1] = 0

    def anchor(self, count: int) -> None:
        """Up to `count` ships or rafts around one place. Wind and tide turn them all the same way."""
        rng = self.rng
        if not self.hulls or not len(places := np.argwhere(self.free[::4, ::4])[:, ::-1] * 4):
            return
        middle, heading = places[rng.integers(len(places))], rng.uniform(0, np.pi)
        reach, swing = self.length * count**0.5 * log_uniform(0.22, 0.9, rng), log_uniform(0.05, 1.5, rng)
        for centre in middle + rng.uniform(-reach, reach, (count, 2)):
            self._raft(centre, heading + swing * rng.normal(), self._draw_length(), 0.15)

    def moor(self, water: np.ndarray, count: int) -> None:
        """Up to `count` ships or rafts along the shore."""
        rng = self.rng
        offshore = cv2.distanceTransform(water.astype(np.uint8), cv2.DIST_L2, 3)
        offshore = cv2.blur(offshore, (7, 7))
        for _ in range(count):
            length = self._draw_length()
            bow_in = length < 50 and rng.random() < 0.15
            distance = length * (0.5 if bow_in else rng.uniform(0.05, 0.17)) + rng.uniform(0.5, 2)
            berths = np.argwhere(np.abs(offshore[1:-1:2, 1:-1:2] - distance) < 1)
            if not len(berths) or not self.hulls:
                continue
            row, column = 2 * berths[rng.integers(len(berths))] + 1
            seawards = np.arctan2(
                offshore[row + 1, column] - offshore[row - 1, column],
                offshore[row, column + 1] - offshore[row, column - 1],
            )
            centre, heading = np.array([column, row], float), seawards - (0 if bow_in else np.pi / 2)
            self._raft(centre, heading, length, 0.7 if bow_in else 0.2)
            while not bow_in and rng.random() < 0.4:  # the next berth
                centre = centre + turn(heading)[:, 0] * (length * rng.uniform(1, 1.25) + 2)
                self._raft(centre, heading, length * rng.uniform(0.8, 1.05), 0.2)

    def _draw_length(self) -> float:
        return max(self.length * float(np.exp(0.25 * self.rng.normal())), 3)

    def _raft(self, centre: np.ndarray, heading: float, length: float, chance_of_raft: float) -> None:
        rng = self.rng
        along, across = turn(heading).T
        # Ships under 16 px melt into one when they touch, and nobody could label them apart.
        count = rng.integers(2, 5) if length > 16 and rng.random() < chance_of_raft else 1
        for _ in range(count):
            hull = self.hulls[rng.integers(len(self.hulls))]
            width = max(length * min(hull.width / hull.length, 0.3), 1.5)
            if length < 40:  # boats and barges are stubbier than ships
                width = min(width * log_uniform(1, 2.6, rng), 0.65 * length)
            if not self._is_free(centre + _KEEL * length * along + _SIDES * width * across):
                return
            self._paste(hull, centre, heading, length, width)
            centre = centre + across * (width * rng.uniform(1, 1.3) + 1.5) + along * length * rng.uniform(-0.3, 0.3)

    def _is_free(self, points: np.ndarray) -> bool:
        """A ship may reach out of the tile, but most of it must lie inside."""
        inside = ((points >= 0) & (points < self.free.shape[::-1])).all(1)
        columns, rows = points[inside].astype(int).T
        return bool(inside.sum() > len(points) / 2 and self.free[rows, columns].all())

    def _paste(self, hull: Hull, centre: np.ndarray, heading: float, length: float, width: float) -> None:
        rng = self.rng
        scale = np.array([length / hull.length, width / hull.width])
        linear = turn(heading) * scale * rng.choice([-1, 1], 2)
        outline = hull.outline @ linear.T
        left, top = (centre + outline.min(0) - 3).clip(0).astype(int)
        right, bottom = np.minimum(centre + outline.max(0) + 4, self.free.shape[::-1]).astype(int)
        source = hull.amplitude
        if scale[0] < 0.5:  # or sampling would skip most of the hull
            source = cv2.blur(source, (int(0.5 / scale[0]) * 2 + 1, int(0.5 / scale[1]) * 2 + 1))
        shift = centre - (left, top) - linear @ np.divide(source.shape[::-1], 2)
        ship = warp(source, np.column_stack([linear, shift]), right - left, bottom - top)
        ship *= self._glints[top:bottom, left:right]
        patch = self.amplitude[top:bottom, left:right]
        np.maximum(patch, ship * np.float32(self.brightness * np.exp(0.3 * rng.normal())), out=patch)
        cv2.fillConvexPoly(self.free, rectangle(centre, length + 4, width + 2, heading), (0,))
        self.outlines.append(centre + outline * (1 + _BLUR_MARGIN / outline.max(0)))
        self.labels.append(hull.label)
