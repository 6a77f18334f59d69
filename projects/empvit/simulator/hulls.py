"""Outlines of hulls at the height of the scan, bow towards +x. All kinds share one range of sizes."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter1d

Rng = np.random.Generator


def _evenly_spaced(corners: np.ndarray, step: float = 0.02) -> np.ndarray:
    closed = np.vstack([corners, corners[:1]])
    along = np.append(0, np.hypot(*np.diff(closed, axis=0).T).cumsum())
    stations = np.arange(0, along[-1], step)
    return np.stack([np.interp(stations, along, axis) for axis in closed.T], 1)


def _both_sides(port: np.ndarray, rounding: float) -> np.ndarray:
    """The whole outline from its left half, stern to bow, with corners rounded over `rounding` metres."""
    outline = _evenly_spaced(np.vstack([port, port[::-1] * (1, -1)]))
    return gaussian_filter1d(outline, rounding / 0.02, axis=0, mode="wrap")


def _alloy(length: float, half_beam: float, rng: Rng) -> np.ndarray:
    """Flat plates: a square transom, straight sides, and a pointed or cut-off bow."""
    shoulder = rng.uniform(0.55, 0.78)
    tip = rng.choice([0.02, rng.uniform(0.2, 0.55)])
    knuckle = ((1 + shoulder) / 2, (1 + tip) / 2 + rng.uniform(0, 0.14))
    port = np.array([(0, rng.uniform(0.88, 1)), (shoulder, 1), knuckle, (1, tip)])
    return _both_sides(port * (length, half_beam), 0.01)


def _wooden(length: float, half_beam: float, rng: Rng) -> np.ndarray:
    """Bent planks: one fair curve from a narrow transom to the stem."""
    x = np.linspace(0, 1, 60)
    widest, transom = rng.uniform(0.38, 0.55), rng.uniform(0.1, 0.72)
    aft = 1 - (1 - transom) * (1 - x / widest) ** 2
    fore = 1 - 0.97 * np.abs((x - widest) / (1 - widest)) ** rng.uniform(1.9, 2.8)
    return _both_sides(np.stack([x * length, np.where(x < widest, aft, fore) * half_beam], 1), 0.015)


def _inflatable(length: float, half_beam: float, rng: Rng) -> np.ndarray:
    """A tube bent round the bow, whose cones reach past the transom."""
    tube, cone = rng.uniform(0.34, 0.5), rng.uniform(0.25, 0.5)
    transom = cone + rng.uniform(0.05, 0.25)
    stern = [
        (transom, half_beam - tube),
        (cone, half_beam - tube),
        (0, half_beam - tube / 2),
        (cone, half_beam),
    ]
    bow_length, turn = rng.uniform(1.1, 1.9) * half_beam, np.linspace(0, np.pi / 2, 20)
    bow = np.stack([length + bow_length * (np.sin(turn) - 1), half_beam * np.cos(turn) ** rng.uniform(1, 1.4)], 1)
    return _both_sides(np.vstack([stern, bow]), 0.04)


def _pe(length: float, half_beam: float, rng: Rng) -> np.ndarray:
    """Moulded in one piece: round corners, a blunt bow and stiffening ribs."""
    x = np.linspace(0, 1, 200)
    shoulder = rng.uniform(0.45, 0.7)
    width = 1 - rng.uniform(0.35, 0.75) * ((x - shoulder).clip(0) / (1 - shoulder)) ** rng.uniform(2, 3)
    width -= rng.uniform(0, 0.15) * (1 - x / shoulder).clip(0) ** 2
    ribs = rng.uniform(0.01, 0.03) * np.tanh(3 * np.sin(2 * np.pi * x * length / rng.uniform(0.5, 0.9)))
    return _both_sides(np.stack([x * length, width * half_beam + ribs], 1), rng.uniform(0.06, 0.12))


HULLS: dict[str, Callable[[float, float, Rng], np.ndarray]] = {
    "alloy": _alloy,
    "inflatable": _inflatable,
    "pe": _pe,
    "wooden": _wooden,
}


def hull_outline(kind: str, rng: Rng) -> np.ndarray:
    """(points, 2) metres around the origin: 3 to 6 m long, and half of them with an outboard motor."""
    length = rng.uniform(3, 6)
    outline = HULLS[kind](length, (0.9 + 0.13 * length + rng.uniform(-0.1, 0.3)) / 2, rng)
    if rng.random() < 0.5:
        mount = (np.abs(outline[:, 1]) < rng.uniform(0.08, 0.16)) & (outline[:, 0] < length / 2)
        outline[mount, 0] -= rng.uniform(0.2, 0.45)
    return outline - (length / 2, 0)


def clutter_outline(rng: Rng) -> np.ndarray:
    """Something of a boat's size that is not one: a wall, a corner, a round tank, a crate or rocks."""
    size, kind = rng.uniform(0.6, 4), rng.integers(5)
    if kind == 0:
        corners = np.array([(-1, -0.02), (1, -0.02), (1, 0.02), (-1, 0.02)])
    elif kind == 1:
        corners = np.array([(-1, -1), (1, -1), (1, -0.95), (-0.95, -0.95), (-0.95, 1), (-1, 1)]) * (
            1,
            rng.uniform(0.3, 1),
        )
    elif kind == 2:
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (1, rng.uniform(0.7, 1))
    else:
        turn = np.linspace(0, 2 * np.pi, 64 if kind == 3 else rng.integers(8, 40), endpoint=False)
        radii = np.ones(len(turn)) if kind == 3 else rng.uniform(rng.uniform(0.2, 0.8), 1, len(turn))
        corners = np.stack([radii * np.cos(turn), radii * np.sin(turn) * (1 if kind == 3 else rng.uniform(0.3, 1))], 1)
    return corners * size
