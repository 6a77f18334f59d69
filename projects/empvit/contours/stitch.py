"""Stitches fitted segments into one curve, and the views around a boat into one series."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.polynomial import Chebyshev

from empvit.contours.fit import along_chord

_PROFILE_POINTS = 224
_JOINT_REACH = 0.25  # of the shorter neighbour: polynomials run wild further from their points
_SIZE_PEDESTAL = 0.15


def _joint(left: Chebyshev, right: Chebyshev) -> tuple[float, float]:
    """Where `left` ends and `right` begins: their nearest intersection, or a gap to bridge if none is near."""
    reach = _JOINT_REACH * min(np.ptp(left.domain), np.ptp(right.domain))
    x = left.domain[1] + np.linspace(-reach, reach, 17)
    apart = left(x) - right(x)
    # Signs, not a product below 0: a crossing may fall exactly on a sample.
    crossings = np.flatnonzero(np.sign(apart[:-1]) != np.sign(apart[1:]))
    if not len(crossings):
        return x[6], x[10]
    index = crossings[np.abs(crossings - 7.5).argmin()]
    crossing = x[index] + (x[1] - x[0]) * apart[index] / (apart[index] - apart[index + 1])
    return crossing, crossing


def stitch_polynomials(polynomials: Sequence[Chebyshev]) -> np.ndarray:
    """A view's profile: (224, 2) points on one continuous curve, evenly spaced in x."""
    joints = [edge for neighbours in pairwise(polynomials) for edge in _joint(*neighbours)]
    stretches = np.reshape([polynomials[0].domain[0], *joints, polynomials[-1].domain[1]], (-1, 2))
    knots = np.linspace(stretches[:, 0], stretches[:, 1], 48, axis=1)
    heights = np.concatenate([polynomial(x) for polynomial, x in zip(polynomials, knots, strict=True)])
    x = np.linspace(knots[0, 0], knots[-1, -1], _PROFILE_POINTS)
    return np.stack([x, np.interp(x, knots.ravel(), heights)], 1)


def part_of_profile(profile: np.ndarray, start: float, stop: float) -> np.ndarray:
    """What would be left if only the share from `start` to `stop` of the view were in sight."""
    return along_chord(profile[int(start * len(profile)) : int(stop * len(profile))])


def join_views(profiles: Sequence[np.ndarray], keep_size: bool) -> np.ndarray:
    """One series of heights in metres, in which every view has the same number of samples.

    Resampling loses a view's length, so `keep_size` lifts each view by a fixed share of it.
    """
    parts = []
    for x, y in (profile.T for profile in profiles):
        heights = np.interp(np.linspace(x[0], x[-1], _PROFILE_POINTS), x, y)
        parts.append(heights + keep_size * _SIZE_PEDESTAL * (x[-1] - x[0]))
    return np.concatenate(parts)
