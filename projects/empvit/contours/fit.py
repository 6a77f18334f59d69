"""Splits a contour into segments and fits a polynomial to each (the paper's equations 1 to 4)."""

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev
from scipy.ndimage import uniform_filter1d


def along_chord(points: np.ndarray) -> np.ndarray:
    """The contour with its first point at the origin and its last on the x axis, sorted by x.

    For points in the order of the sweep, y is the height towards the scanner. This removes the pose.
    """
    chord = points[-1] - points[0]
    cos, sin = chord / max(np.hypot(*chord), 1e-9)
    turned = (points - points[0]) @ np.array([[cos, -sin], [sin, cos]])
    # Where the outline doubles back, as behind a motor, unfold it: a polynomial has one y for each x.
    turned[1:, 0] -= 2 * np.diff(uniform_filter1d(turned[:, 0], 5, mode="nearest")).clip(max=0).cumsum()
    return turned[np.argsort(turned[:, 0], kind="stable")]


def _least_squares(segment: np.ndarray, degree: int) -> tuple[np.ndarray, list[float], np.ndarray]:
    """Chebyshev coefficients, their domain and the residuals. This basis stays well conditioned."""
    x, y = segment.T
    domain = [x[0], max(x[-1], x[0] + 1e-6)]
    degree = min(degree, max((len(x) - 1) // 2, 1))  # a few points would let a cubic swing
    basis = chebyshev.chebvander(2 * (x - domain[0]) / (domain[1] - domain[0]) - 1, degree)
    coefficients = np.linalg.lstsq(basis, y, rcond=1e-2)[0]
    return coefficients, domain, y - basis @ coefficients


def split_segments(contour: np.ndarray, degree: int, tolerance: float) -> list[np.ndarray]:
    """Split at corners until a polynomial follows each part to `tolerance` metres (root mean square).

    `contour` is sorted by x. Neighbouring segments share the point between them.
    """
    if len(contour) < 7 or np.std(_least_squares(contour, degree)[2]) <= tolerance:
        return [contour]
    chord, offsets = contour[-1] - contour[0], contour - contour[0]
    corner = 2 + int(np.abs(chord[0] * offsets[:, 1] - chord[1] * offsets[:, 0])[2:-2].argmax())
    return [
        *split_segments(contour[: corner + 1], degree, tolerance),
        *split_segments(contour[corner:], degree, tolerance),
    ]


def fit_polynomials(segments: list[np.ndarray], degree: int) -> list[Chebyshev]:
    """Each polynomial's `domain` is the stretch of x that its segment covers."""
    return [Chebyshev(*_least_squares(segment, degree)[:2]) for segment in segments]
