"""A boat's course over the water, as a gentle curve that distances are measured along."""

import numpy as np
from numpy.polynomial import Polynomial


class Course:
    """`curve` gives the offset along `frame`'s second column, over the stretch of its first that is its domain."""

    def __init__(self, frame: np.ndarray, curve: Polynomial) -> None:
        self._frame, self._curve, self._slope = frame, curve, curve.deriv()
        self._ahead = np.linspace(curve.domain[0], curve.domain[1], 200)
        self._arc = np.append(0, np.hypot(np.diff(self._ahead), np.diff(curve(self._ahead))).cumsum())

    def _at(self, ahead: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The curve's nearby point, its tangent and its normal. Past its ends it runs straight on."""
        ahead = ahead.clip(self._ahead[0], self._ahead[-1])
        angle = np.arctan(self._slope(ahead))
        cos, sin = np.cos(angle), np.sin(angle)
        vectors = ((ahead, self._curve(ahead)), (cos, sin), (-sin, cos))
        point, tangent, normal = (np.stack(vector, -1) @ self._frame.T for vector in vectors)
        return point, tangent, normal

    def straighten(self, points: np.ndarray) -> np.ndarray:
        """(N, 2) metres along the course and to the left of it."""
        ahead = points @ self._frame[:, 0]
        foot, tangent, normal = self._at(ahead)
        along = np.interp(ahead, self._ahead, self._arc) + ((points - foot) * tangent).sum(-1)
        return np.stack([along, ((points - foot) * normal).sum(-1)], -1)

    def place(self, along: np.ndarray, left: np.ndarray | float) -> np.ndarray:
        """The reverse of `straighten`."""
        foot, tangent, normal = self._at(np.interp(along, self._arc, self._ahead))
        return foot + tangent * (along - along.clip(0, self._arc[-1]))[..., None] + normal * np.expand_dims(left, -1)

    def heading(self, points: np.ndarray) -> np.ndarray:
        return self._at(points @ self._frame[:, 0])[1]
