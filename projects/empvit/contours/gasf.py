"""The Gramian summation angular field (the paper's equations 6 to 10)."""

from functools import lru_cache

import numpy as np

from mmship.errors import UserError

SCALINGS = ("symmetric", "unit", "metric")
_METRIC_LIMITS = (-0.3, 3.0)  # metres: from a hollow stern to a long boat seen from a corner


@lru_cache(maxsize=256)
def _window_edges(length: int, size: int) -> np.ndarray:
    return np.linspace(0, length, size + 1).astype(int)


def resample(series: np.ndarray, size: int) -> np.ndarray:
    """Shorten by averaging windows, as pyts does, or lengthen by interpolation."""
    if len(series) < size:
        return np.interp(np.linspace(0, len(series) - 1, size), np.arange(len(series)), series)
    edges = _window_edges(len(series), size)
    return np.add.reduceat(series, edges[:-1]) / np.diff(edges)


def check_series(series: np.ndarray) -> None:
    if series.ndim != 1 or len(series) < 4:
        raise UserError(f"a series needs at least 4 values in one dimension, not the shape {series.shape}")
    if not np.isfinite(series).all():
        raise UserError("the series holds NaN or infinite values")


def scale_series(series: np.ndarray, scaling: str) -> np.ndarray:
    """To [-1, 1] (`symmetric`) or [0, 1] (`unit`) by its own range, or to [0, 1] by a fixed one (`metric`)."""
    if scaling not in SCALINGS:
        raise UserError(f"the scaling must be one of {', '.join(SCALINGS)}, not {scaling}")
    low, high = _METRIC_LIMITS if scaling == "metric" else (series.min(), series.max())
    if high - low <= 1e-12 * abs(high):
        raise UserError("the series is constant, so it has no shape")
    unit = ((series - low) / (high - low)).clip(0, 1)
    return 2 * unit - 1 if scaling == "symmetric" else unit


def angular_field(cosines: np.ndarray) -> np.ndarray:
    """float32 cos(a + b) for every pair of angles, as one matrix product."""
    sines = np.sqrt(1 - cosines**2)
    return np.stack([cosines, sines], 1).astype(np.float32) @ np.stack([cosines, -sines]).astype(np.float32)


def gasf(series: np.ndarray, size: int = 224, scaling: str = "symmetric") -> np.ndarray:
    """(size, size) values from -1 to 1."""
    check_series(series)
    return angular_field(scale_series(resample(series, size), scaling))
