"""Finds where each scan begins in a table that does not number them."""

import numpy as np

_SHORTEST_SWEEP = 12  # rows


def _beam_returns(bearings: np.ndarray) -> np.ndarray:
    """The rows where a beam that turns steadily one way jumps back, to cover the same directions again."""
    rows = np.flatnonzero(np.isfinite(bearings))
    if len(rows) < 2 * _SHORTEST_SWEEP:
        return rows[:0]
    steps = np.diff(bearings[rows])
    steps *= np.sign(np.median(steps))
    is_back = steps < -1
    is_steady = (steps < 0).sum() < len(steps) / _SHORTEST_SWEEP
    repeats = steps[~is_back].sum() > 1.5 * np.ptp(bearings[rows])
    return rows[1:][is_back] if is_steady and repeats else rows[:0]


def _are_sweeps(starts: np.ndarray, count: int, bearings: np.ndarray | None) -> bool:
    """Whether the pieces look the same way one after another, as the parts of a single sweep do not."""
    if bearings is None:
        return len(set(np.diff([0, *starts, count]))) == 1
    low, high = (extreme.reduceat(bearings, [0, *starts]) for extreme in (np.fmin, np.fmax))
    return bool(np.mean((low[1:] < high[:-1]) & (low[:-1] < high[1:])) > 0.6)


def scan_starts(count: int, bearings: np.ndarray | None, times: np.ndarray | None) -> np.ndarray:
    """The first row of each scan after the first, among `count` rows."""
    returns = np.zeros(0, int) if bearings is None else _beam_returns(bearings)
    ticks = np.zeros(0, int) if times is None else np.flatnonzero(np.abs(np.diff(times)) > 0) + 1
    # A time for each point, or in whole seconds, does not tell the scans apart.
    is_per_scan = len(returns) < len(ticks) < count / _SHORTEST_SWEEP and _are_sweeps(ticks, count, bearings)
    return ticks if is_per_scan else returns
