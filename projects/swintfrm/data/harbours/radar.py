"""How a simulated radar turns the ground's reflectivity into a picture."""

from typing import NamedTuple

import cv2
import numpy as np

from swintfrm.data.degrade import speckle
from swintfrm.data.harbours.draws import log_uniform

_OFFSETS = np.arange(-40, 41, dtype=np.float32)
_SIDELOBES = (1 / (4 + _OFFSETS**2))[None]  # the envelope of a sinc's power
_GLARE = 400  # grey levels: only what is far too bright for 8 bits leaves visible sidelobes


class Radar(NamedTuple):
    looks: int
    grain: float
    """The speckle's correlation length, in pixels."""
    ship_lengths: tuple[float, float, float]
    """In pixels: the shortest, the most common and the longest."""
    least_contrast: float
    """The amplitude of its dimmest ships, as a multiple of the sea's."""
    dim_share: float
    """Of its fleets, those that are less than twice as bright as that."""

    def picture(self, amplitude: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """With blur, speckle, and often sidelobes along both axes."""
        amplitude = cv2.GaussianBlur(amplitude.astype(np.float32), (0, 0), 0.3 + 0.5 * self.grain)
        amplitude *= speckle(amplitude.shape, self.looks, self.grain, rng)
        if rng.random() < 0.6:
            glare = (amplitude - _GLARE).clip(0) ** 2
            across = cv2.filter2D(glare, -1, _SIDELOBES * log_uniform(0.003, 0.1, rng))
            down = cv2.filter2D(glare, -1, _SIDELOBES.T * log_uniform(0.003, 0.1, rng))
            lobes = np.sqrt((across + down).clip(0)) * speckle(amplitude.shape, 2, self.grain, rng)
            amplitude = cv2.magnitude(amplitude, lobes)
        return amplitude


def draw_radar(rng: np.random.Generator) -> Radar:
    """A wide swath of many looks, where a few pixels are a ship; or a fine mode, where they are a buoy."""
    if rng.random() < 0.2:
        return Radar(4, (0.6, 1.0)[rng.integers(2)], (4, 8, 40), 3.2, 0.4)
    return Radar((1, 1, 2)[rng.integers(3)], (0.3, 0.6, 0.6, 1.0)[rng.integers(4)], (12, 20, 200), 5, 0.05)
