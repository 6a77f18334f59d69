"""Makes simulated harbours, and adds fleets to real ones."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from swintfrm.data.harbours.coast import (
    add_glints,
    draw_land,
    simulated_terminal,
    simulated_texture,
    simulated_town,
    spread_texture,
)
from swintfrm.data.harbours.draws import log_uniform, relief
from swintfrm.data.harbours.fleet import Fleet
from swintfrm.data.harbours.hulls import Hull, simulated_hull
from swintfrm.data.harbours.radar import Radar, draw_radar
from swintfrm.data.outlines import visible_boxes

type Labelled = tuple[np.ndarray, np.ndarray, np.ndarray]
"""uint8 pixels, boxes (ships, 4) and labels."""

_SIMULATED_HULLS = 1000
_GROUNDS = [simulated_texture] * 150 + [simulated_terminal] * 60 + [simulated_town] * 150


@cache
def _simulated_ground(index: int) -> np.ndarray:
    return _GROUNDS[index](np.random.default_rng(index))


@cache
def _simulated_hulls() -> list[Hull]:
    rng = np.random.default_rng(0)
    return [simulated_hull(rng) for _ in range(_SIMULATED_HULLS)]


def find_water(pixels: np.ndarray) -> np.ndarray:
    """A mask of the largest dark area, which leaves out shadows and roads."""
    smooth = cv2.blur(pixels, (7, 7))
    dark = (smooth < 1.4 * np.percentile(smooth[::4, ::4], 10) + 10) & (smooth > 0)
    count, areas, stats, _ = cv2.connectedComponentsWithStats(dark.astype(np.uint8))
    return areas == (1 + stats[1:, cv2.CC_STAT_AREA].argmax() if count > 1 else -1)


class HarbourMaker:
    """`cut_outs` are real ships, and `real_land` 8-bit patches of land without any. Both may be empty."""

    def __init__(
        self,
        cut_outs: Sequence[Hull] = (),
        real_land: Sequence[np.ndarray] = (),
        one_class: bool = True,
        label_offset: float = 0.0,
    ) -> None:
        self.label_offset = label_offset
        self.cut_outs, self.real_land = list(cut_outs), list(real_land)
        # Among several classes, a simulated hull would belong to none.
        self.simulated_hulls = _simulated_hulls() if one_class else []

    def harbour(self, width: int, height: int, rng: np.random.Generator) -> Labelled:
        """Open sea, a coast or a river, with or without ships."""
        shape, radar, sea = (height, width), draw_radar(rng), log_uniform(5, 45, rng)
        amplitude = sea * np.exp(log_uniform(0.01, 0.25, rng) * relief(shape, int(log_uniform(8, 120, rng)), rng))
        land = np.zeros(shape, np.uint8)
        if rng.random() < 0.82:
            land = draw_land(shape, rng) if rng.random() < 0.85 else 1 - land
            amplitude = np.where(land, np.maximum(self._land(land, sea, radar, rng), 0.7 * amplitude), amplitude)
        if radar.looks < 4 and rng.random() < 0.25:
            add_glints(amplitude, int(log_uniform(1, 8, rng)), 1.8, rng)
        fleet = self._fleet(land == 0, np.zeros((0, 4)), sea, radar, rng)
        amplitude = radar.picture(np.maximum(amplitude, fleet.amplitude), rng)
        return cv2.convertScaleAbs(amplitude), *self._labels_of(fleet)

    def with_fleet(
        self, pixels: np.ndarray, boxes: np.ndarray, labels: np.ndarray, rng: np.random.Generator
    ) -> Labelled:
        """A real image with more ships on its water."""
        water = find_water(pixels)
        if water.mean() < 0.25 or (sea := float(pixels[water].mean())) > 70:  # it is probably all land
            return pixels, boxes, labels
        radar = draw_radar(rng)
        fleet = self._fleet(water, boxes, sea, radar, rng)
        more_boxes, more_labels = self._labels_of(fleet)
        pixels = cv2.convertScaleAbs(cv2.magnitude(pixels.astype(np.float32), radar.picture(fleet.amplitude, rng)))
        return pixels, np.concatenate([boxes, more_boxes]), np.concatenate([labels, more_labels])

    def _land(self, land: np.ndarray, sea: float, radar: Radar, rng: np.random.Generator) -> np.ndarray:
        """Two kinds of ground in patches, and often a bright quay, or buildings that look like ships."""
        shape, level = land.shape, min(sea * log_uniform(1.3, 5, rng), 110)
        first, second = (self._ground(shape, level * log_uniform(0.75, 1.3, rng), rng) for _ in range(2))
        amplitude = np.where(relief(shape, 90, rng) > 0, first, second)
        if rng.random() < 0.5:
            quay = land - cv2.erode(land, None, iterations=int(rng.integers(1, 4)))
            glints = np.exp(0.6 * relief(shape, 3, rng) + 0.5 * relief(shape, 30, rng))
            amplitude += quay * glints * np.float32(log_uniform(30, 300, rng))
        if rng.random() < 0.5:
            add_glints(amplitude, int(log_uniform(3, 80, rng)), 6, rng)
        if rng.random() < 0.35 and level > 1.6 * sea:  # only the ground around them tells them from ships
            buildings = self._new_fleet(cv2.erode(land, None, iterations=12) > 0, level, radar, rng)
            buildings.anchor(int(log_uniform(1, 10, rng)))
            amplitude = np.maximum(amplitude, buildings.amplitude)
        return amplitude

    def _ground(self, shape: tuple[int, int], level: float, rng: np.random.Generator) -> np.ndarray:
        if self.real_land and rng.random() < 0.35:
            patch = self.real_land[rng.integers(len(self.real_land))].astype(np.float32)
            patch = cv2.pow(patch / np.float32(patch.mean()), rng.uniform(1, 2.5))
            return level * spread_texture(patch, shape, log_uniform(0.4, 1.3, rng), rng)
        texture = _simulated_ground(int(rng.integers(len(_GROUNDS))))
        return level * spread_texture(texture, shape, log_uniform(0.7, 2, rng), rng)

    def _new_fleet(self, water: np.ndarray, sea: float, radar: Radar, rng: np.random.Generator) -> Fleet:
        length = float(np.exp(rng.triangular(*np.log(radar.ship_lengths))))
        hulls = [hull for hull in self.cut_outs if hull.length > 0.9 * length]  # enlarged, they are mere blobs
        if self.simulated_hulls and (not hulls or rng.random() < 0.6):
            hulls = self.simulated_hulls
        brightness = float(np.exp(rng.triangular(*np.log([30, 230, 700]))))
        dimmest = radar.least_contrast * sea
        if rng.random() < radar.dim_share:
            brightness = dimmest * rng.uniform(1, 2)
        return Fleet(water, hulls, length, max(brightness, dimmest), rng)

    def _fleet(self, water: np.ndarray, taken: np.ndarray, sea: float, radar: Radar, rng: np.random.Generator) -> Fleet:
        fleet = self._new_fleet(water, sea, radar, rng)
        fleet.keep_clear(taken)
        if not water.all() and rng.random() < 0.85:
            fleet.moor(water, int(log_uniform(1.5, 12, rng)))
        if rng.random() < 0.65:
            most = 3 + 200 * min(24 / fleet.length, 1) ** 3  # boats crowd together, and large ships keep apart
            fleet.anchor(int(log_uniform(most / 12 + 1, most, rng)))
        return fleet

    def _labels_of(self, fleet: Fleet) -> tuple[np.ndarray, np.ndarray]:
        outlines = np.reshape(fleet.outlines, (-1, 32, 2)) - self.label_offset  # as the real labels lie
        boxes, visible = visible_boxes(outlines, *fleet.amplitude.shape[::-1])
        return boxes[visible], np.array(fleet.labels, np.int64)[visible]
