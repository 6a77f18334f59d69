"""Augmentations of views, of series, and (the paper's) of images."""

import cv2
import numpy as np

from empvit.contours.stitch import part_of_profile

Rng = np.random.Generator


def random_views(profiles: list[np.ndarray], single: float, partial: float, rng: Rng) -> list[np.ndarray]:
    """One view with probability `single`, or a walk round the boat that starts anywhere and may skip some."""
    start = int(rng.integers(len(profiles)))
    views = profiles[start:] + profiles[:start]
    if rng.random() < single:
        views = views[:1]
    elif rng.random() < 0.25:
        views = [view for index, view in enumerate(views) if not index or rng.random() < 0.7]
    if rng.random() < 0.5:  # either way round
        views = views[::-1]
    if len(views) == 1 and rng.random() < partial:
        hidden = rng.uniform(0, 0.35)
        views = [part_of_profile(views[0], *((hidden, 1) if rng.random() < 0.5 else (0, 1 - hidden)))]
    if rng.random() < 0.5:  # hulls are symmetric, so a mirrored view is the other side
        views = [view[::-1] * (-1, 1) for view in views]
    return [view * np.exp(rng.normal(0, 0.03, 2)) for view in views]


def _smooth_noise(length: int, knots: int, rng: Rng) -> np.ndarray:
    return cv2.resize(rng.standard_normal((1, knots)), (length, 1), interpolation=cv2.INTER_CUBIC)[0]


def augment_series(series: np.ndarray, warp: float, shift: float, bend: float, turn: float, rng: Rng) -> np.ndarray:
    """Stretch parts of it (`warp`), slide it (`shift`) and vary its heights (`bend`).

    With probability `turn`, the outline is also traced from any other point, in either direction.
    """
    length = len(series)
    if rng.random() < turn:
        series = np.roll(series, rng.integers(length))[:: rng.choice([-1, 1])]
    positions = np.exp(warp * _smooth_noise(length, 6, rng)).cumsum()
    positions = (positions - positions[0]) / np.ptp(positions) * (length - 1)
    positions = (positions + rng.normal(0, shift) * length).astype(np.float32)[None]
    # Lanczos, since linear interpolation would smooth away the roughness.
    series = cv2.remap(series[None], positions, 0 * positions, cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_WRAP)[0]
    return series + bend * (
        (series - series.mean()) * _smooth_noise(length, 6, rng) + 0.5 * series.std() * _smooth_noise(length, 6, rng)
    )


def outlier_series(length: int, rng: Rng) -> np.ndarray:
    """A series that is no outline: noise, a fast wave, steps or spikes."""
    x, kind = np.linspace(0, 1, length), rng.integers(5)
    if kind == 0:
        return rng.standard_normal(length)
    if kind == 1:
        return np.sin(2 * np.pi * (rng.uniform(12, 40) * x + rng.random()))
    if kind == 2:
        return rng.standard_normal(41)[(x * rng.integers(2, 40)).astype(int)]
    if kind == 3:
        return (rng.uniform(1, 12) * x) % 1
    return rng.standard_normal(length) ** 9


def augment_image(image: np.ndarray, rng: Rng) -> np.ndarray:
    """Flip, scale by 0.75 or 1.5, rotate, shift, and add Gaussian or salt-and-pepper noise, each at random."""
    size = image.shape[1]
    angle, scale = rng.uniform(-15, 15) * (rng.random() < 0.5), rng.choice([0.75, 1, 1, 1.5])
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2, (size - 1) / 2), angle, float(scale))
    matrix[:, 2] += rng.uniform(-0.1, 0.1, 2) * size * (rng.random() < 0.5)
    flipped = image[..., ::-1] if rng.random() < 0.5 else image
    image = np.stack([cv2.warpAffine(plane, matrix, (size, size)) for plane in flipped])
    if rng.random() < 0.3:
        image += 0.05 * rng.standard_normal(image.shape, np.float32)
    if rng.random() < 0.3:
        specks = rng.random((size, size)) < 0.02
        image[:, specks] = rng.choice([-1, 1], specks.sum())
    return image
