"""Makes an 8-bit SAR image look as if another radar or processor had made it."""

from functools import cache

import cv2
import numpy as np

_BANK_SIDE = 1024


@cache
def _speckle_bank(looks: int, grain: float) -> np.ndarray:
    """Amplitude speckle of mean square 1, drawn once: drawing it for each crop would cost the most."""
    rng = np.random.default_rng(looks)
    waves = rng.standard_normal((2 * looks, _BANK_SIDE, _BANK_SIDE), np.float32)
    intensity = sum(cv2.GaussianBlur(wave, (0, 0), grain) ** 2 for wave in waves)
    return np.sqrt(intensity / np.mean(intensity))


def speckle(shape: tuple[int, ...], looks: int, grain: float, rng: np.random.Generator) -> np.ndarray:
    """A random patch of speckle; `grain` is its correlation length in pixels."""
    bank = _speckle_bank(looks, grain)
    if max(shape) > _BANK_SIDE:
        bank = np.tile(bank, [-(-side // _BANK_SIDE) for side in shape])
    top, left = (rng.integers(have - want + 1) for have, want in zip(bank.shape, shape, strict=True))
    return bank[top : top + shape[0], left : left + shape[1]]


def add_sidelobes(amplitude: np.ndarray, box: np.ndarray, rng: np.random.Generator) -> None:
    """Draw the cross that a strong reflector leaves, through the brightest pixel of a ship."""
    left, top, right, bottom = box.astype(int)
    ship = amplitude[top : bottom + 1, left : right + 1]
    row, column = np.add(np.unravel_index(ship.argmax(), ship.shape), (top, left))
    for lines, across, along in ((amplitude, row, column), (amplitude.T, column, row)):
        reach = rng.uniform(0.1, 0.6) * max(ship.shape)
        distance = np.abs(np.arange(lines.shape[1]) - along)
        lobe = ship.max() * rng.uniform(0.3, 1) / (1 + (distance / reach) ** 1.5)
        band = lines[across : across + rng.integers(1, 3)]
        band[:] = np.hypot(band, lobe * rng.uniform(0.6, 1.2, len(lobe)))


def degrade(image: np.ndarray, boxes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random mix of sidelobes, blur, speckle, rougher sea and another contrast curve."""
    amplitude = image.astype(np.float32)
    for box in boxes[rng.random(len(boxes)) < 0.15]:
        add_sidelobes(amplitude, box, rng)
    if rng.random() < 0.2:
        amplitude = cv2.GaussianBlur(amplitude, (0, 0), rng.uniform(0.5, 1.3))
    grain = (0.3, 0.6, 1.0)[rng.integers(3)]
    if rng.random() < 0.3:
        amplitude *= speckle(image.shape, (1, 4, 4)[rng.integers(3)], grain, rng)
    if rng.random() < 0.3:
        clutter = speckle(image.shape, (1, 4)[rng.integers(2)], grain, rng) * np.float32(rng.uniform(5, 65))
        amplitude = cv2.magnitude(amplitude, clutter)
    gain, gamma = np.exp(rng.uniform(-0.4, 0.6)), np.exp(rng.uniform(-0.6, 0.95))
    curve = 255 * (np.arange(256) / 255 * gain).clip(0, 1) ** gamma
    return cv2.LUT(cv2.convertScaleAbs(amplitude), curve.round().astype(np.uint8))
