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
    stretch: tuple[float, float] = (1, 1)
    """Of the blur and the grain, in x and y. Range and azimuth often differ in resolution."""

    def picture(self, amplitude: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """With blur, speckle, and often sidelobes along both axes."""
        blur_x, blur_y = np.multiply(self.stretch, 0.3 + 0.5 * self.grain)
        amplitude = cv2.GaussianBlur(amplitude.astype(np.float32), (0, 0), blur_x, sigmaY=blur_y)
        amplitude *= self._speckle(amplitude.shape, self.looks, rng)
        if rng.random() < 0.6 and amplitude.max() > _GLARE:
            glare = (amplitude - _GLARE).clip(0) ** 2
            lobes = _SIDELOBES * (1 + rng.random() * np.cos(_OFFSETS * rng.uniform(1, 3)))
            across = cv2.filter2D(glare, -1, lobes * log_uniform(0.003, 0.4, rng))
            down = cv2.filter2D(glare, -1, lobes.T * log_uniform(0.003, 0.4, rng))
            lobes = np.sqrt((across + down).clip(0)) * self._speckle(amplitude.shape, 2, rng)
            amplitude = cv2.magnitude(amplitude, lobes)
        return amplitude

    def _speckle(self, shape: tuple[int, ...], looks: int, rng: np.random.Generator) -> np.ndarray:
        coarse = np.ceil(np.divide(shape, self.stretch[::-1])).astype(int).tolist()
        return cv2.resize(speckle(coarse, looks, self.grain, rng), shape[::-1])


def draw_radar(rng: np.random.Generator) -> Radar:
    """A wide swath of many looks, where a few pixels are a ship; or a fine mode, where they are a buoy."""
    if rng.random() < 0.2:
        return Radar(4, (0.6, 1.0)[rng.integers(2)], (4, 8, 40), 3.2, 0.4)
    looks, grain = (1, 1, 2)[rng.integers(3)], (0.3, 0.6, 0.6, 1.0)[rng.integers(4)]
    longer = rng.uniform(1.2, 2) if grain < 1 and rng.random() < 0.45 else 1
    return Radar(looks, grain, (8, 24, 200), 5, 0.05, (longer, 1) if rng.random() < 0.5 else (1, longer))
