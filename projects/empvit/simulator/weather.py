"""Simulated rain and tide, with or without a boat passing."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from empvit.simulator.beams import Beams
from empvit.simulator.hulls import Rng
from empvit.simulator.layout import Layout
from empvit.simulator.scene import Fleet, Scene
from empvit.simulator.traffic import either_way, small_boat


def _rise_and_fall(time: float, span: tuple[float, float]) -> float:
    """0 at both ends of the span, and 1 in its middle third."""
    progress = (time - span[0]) / (span[1] - span[0])
    return min(3 * progress, 1, 3 * (1 - progress))


@dataclass(frozen=True)
class Shower:
    span: tuple[float, float]
    share: float
    """Of the beams that meet a drop, at its heaviest."""

    def draw(self, beams: Beams, time: float, rng: Rng) -> None:
        wet = rng.random(len(beams.angles)) < self.share * _rise_and_fall(time, self.span)
        ranges = 0.8 + rng.exponential(7, wet.sum())  # a far drop seldom returns enough light
        beams.add_drops((beams.directions[:, wet] * ranges).T)


@dataclass(frozen=True)
class Bank:
    """The ebb uncovers it and the flood covers it again, in minutes instead of hours."""

    span: tuple[float, float]
    summit: np.ndarray
    shore: np.ndarray
    """Its outline at low water, from the summit."""

    def draw(self, beams: Beams, time: float, rng: Rng) -> None:
        size = _rise_and_fall(time, self.span) * (1 + 0.02 * np.sin(2 * time))  # waves lap at it
        if size > 0.01:
            beams.add_outline(self.summit + size * self.shore)


def rain(with_boat: bool, layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    half = rng.uniform(15, 25)
    shower = Shower((-half, half), rng.uniform(0.01, 0.06))
    return Scene([shower, small_boat(layout, rng)] if with_boat else [shower])


def tide(with_boat: bool, layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """The summit lies towards one end, so that the middle of what shows creeps along the channel."""
    half, half_length = rng.uniform(70, 100), rng.uniform(3, 8)
    turn = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    radii = 1 + gaussian_filter1d(rng.normal(0, 0.15, len(turn)), 1.5, mode="wrap")
    along = half_length * (radii * np.cos(turn) + 0.6 * either_way(rng))
    shore = layout.position(along, rng.uniform(1, 1.8) * radii * np.sin(turn))
    bank = Bank((-half, half), layout.position(rng.uniform(-12, 12), layout.lanes[1] + 4), shore)
    return Scene([bank, small_boat(layout, rng).delayed(rng.uniform(-0.6, 0) * half)] if with_boat else [bank])
