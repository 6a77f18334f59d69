"""Where the land of a simulated harbour lies, and what it looks like."""

import cv2
import numpy as np

from swintfrm.data.harbours.draws import log_uniform, rectangle, relief, turn

_TEXTURE_SIDE = 256


def draw_land(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A mask of a coast or of a river's banks, with piers and breakwaters."""
    angle, side = rng.uniform(0, 2 * np.pi), max(shape)
    rows, columns = (np.arange(length, dtype=np.float32) - length / 2 for length in shape)
    inland = columns * np.float32(np.cos(angle)) + rows[:, None] * np.float32(np.sin(angle))
    inland += side * rng.uniform(-0.25, 0.3)
    is_built = rng.random() < 0.5
    if not is_built:
        inland += side * rng.uniform(0, 0.15) * relief(shape, 100, rng) + rng.uniform(0, 4) * relief(shape, 12, rng)
    if rng.random() < 0.35:
        inland = np.abs(inland) - side * rng.uniform(0.12, 0.35)
    land = (inland > 0).astype(np.uint8)
    shore = np.argwhere(np.abs(inland[::2, ::2]) < 2)[:, ::-1] * 2
    for _ in range(rng.integers(4 if is_built else 2) if len(shore) else 0):
        slant = rng.uniform(-1.2, 1.2) if rng.random() < 0.4 else 0
        pier = rectangle(
            shore[rng.integers(len(shore))], side * rng.uniform(0.3, 1.2), log_uniform(1.5, 40, rng), angle + slant
        )
        cv2.fillConvexPoly(land, pier, (1,))
    if len(shore) and rng.random() < 0.15:  # a row of jetties
        start, step = shore[rng.integers(len(shore))], turn(angle)[:, 1] * rng.uniform(10, 45)
        length, width = rng.uniform(30, 130), rng.uniform(1.5, 7)
        for index in range(rng.integers(3, 8)):
            cv2.fillConvexPoly(land, rectangle(start + index * step, length, width, angle), (1,))
    return land


def simulated_texture(rng: np.random.Generator) -> np.ndarray:
    """Amplitude of fields, woods or a town, where plain ground is 1."""
    shape = (_TEXTURE_SIDE, _TEXTURE_SIDE)
    ground = np.exp(sum(rng.uniform(0, 0.35) * relief(shape, size, rng) for size in (3, 10, 50)))
    built = np.zeros(shape, np.float32)
    if rng.random() < 0.75:
        glints = np.exp(rng.uniform(0.8, 1.5) * relief(shape, int(rng.integers(1, 4)), rng))
        built = glints * log_uniform(0.3, 1.5, rng) * np.exp(0.5 * relief(shape, 20, rng))
        built *= relief(shape, 70, rng) > rng.uniform(-2, 1)
        for _ in range(int(log_uniform(2, 150, rng))):  # walls, sheds and rows of containers
            block = rectangle(
                rng.uniform(0, _TEXTURE_SIDE, 2),
                log_uniform(3, 50, rng),
                log_uniform(1, 8, rng),
                rng.integers(2) * np.pi / 2,
            )
            cv2.fillConvexPoly(ground, block, (log_uniform(0.4, 6, rng),))
        ground *= np.exp(0.4 * relief(shape, 2, rng))
    texture = np.hypot(ground, built)
    if rng.random() < 0.5:  # streets
        for lines in (texture, texture.T):
            period = rng.integers(8, 45)
            lines[np.arange(_TEXTURE_SIDE) % period < period * rng.uniform(0.1, 0.4)] *= rng.uniform(0.3, 0.8)
    for _ in range(rng.integers(4)):  # roads and runways
        road = rectangle(rng.uniform(0, _TEXTURE_SIDE, 2), 400, log_uniform(1, 10, rng), rng.uniform(0, np.pi))
        cv2.fillConvexPoly(texture, road, (rng.uniform(0.2, 0.6),))
    return texture.astype(np.float32)


def simulated_terminal(rng: np.random.Generator) -> np.ndarray:
    """Stacks of containers, tanks or sheds in rows, on paving that is almost as dark as water."""
    shape = (_TEXTURE_SIDE, _TEXTURE_SIDE)
    covered = relief(shape, 60, rng) > rng.uniform(-2, 0.5)
    for lines in (covered, covered.T):
        period = int(log_uniform(6, 110, rng))
        lines[np.arange(_TEXTURE_SIDE) % period < min(period * rng.uniform(0.15, 0.6), 18)] = False
    stacks = log_uniform(2.5, 12, rng) * np.exp(rng.uniform(0.2, 0.9) * relief(shape, int(rng.integers(2, 7)), rng))
    stacks[:: rng.integers(3, 9)] *= rng.uniform(0.1, 1)
    return np.where(covered, stacks, rng.uniform(0.4, 1) * np.exp(0.3 * relief(shape, 5, rng))).astype(np.float32)


def simulated_town(rng: np.random.Generator) -> np.ndarray:
    """At a fine resolution, roofs and streets are dark, and walls are rows of bright points."""
    shape = (_TEXTURE_SIDE, _TEXTURE_SIDE)
    walls, size, disorder = np.zeros(shape, np.float32), log_uniform(6, 50, rng), log_uniform(0.01, 0.6, rng)
    for centre in rng.uniform(0, _TEXTURE_SIDE, (int(log_uniform(1500, 9000, rng) / size), 2)):
        length, width = size * np.exp(0.6 * rng.normal(size=2)) * (1, 0.4)
        corners = rectangle(centre, length, width, rng.choice([0, 0, np.pi / 2]) + disorder * rng.normal())
        facing_the_radar = corners[: rng.integers(2, 5)]
        cv2.polylines(walls, [facing_the_radar], False, (log_uniform(0.3, 3, rng),), int(rng.integers(1, 3)))
    walls *= relief(shape, 60, rng) > rng.uniform(-2.5, 0.3)
    points = np.exp(rng.uniform(0.7, 1.4) * relief(shape, int(rng.integers(1, 4)), rng) + 0.5 * relief(shape, 30, rng))
    ground = rng.uniform(0.4, 1) * np.exp(0.25 * relief(shape, 10, rng))
    return np.hypot(ground, points * (walls * log_uniform(1, 5, rng) + log_uniform(0.05, 0.5, rng))).astype(np.float32)


def add_glints(amplitude: np.ndarray, count: int, longest: float, rng: np.random.Generator) -> None:
    """Reflectors of a few pixels: buoys, piles and rocks at sea, and masts and roofs on land."""
    for place in rng.uniform(0, amplitude.shape[::-1], (count, 2)):
        glint = rectangle(
            place, log_uniform(0.7, longest, rng), log_uniform(0.5, 0.4 * longest, rng), rng.uniform(0, np.pi)
        )
        cv2.fillConvexPoly(amplitude, glint, (log_uniform(80, 600, rng),))


def spread_texture(texture: np.ndarray, shape: tuple[int, int], scale: float, rng: np.random.Generator) -> np.ndarray:
    """`texture` turned, scaled and mirrored until it covers `shape`."""
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.8 else 0
    matrix = np.column_stack([turn(angle) * scale, -rng.uniform(0, len(texture), 2)])
    return cv2.warpAffine(texture, matrix, shape[::-1], borderMode=cv2.BORDER_REFLECT)
