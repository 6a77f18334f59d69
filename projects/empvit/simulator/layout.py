"""The ground plan of a simulated harbour, drawn at random.

Places are given in the channel's frame: `along` it, positive to the left and 0 abeam of the scanner, and `out` from
the scanner. Going out, there are the pier with a breakwater on each side, piles, the lanes, moorings, berths and
the far quay.
"""

from dataclasses import dataclass

import numpy as np

from empvit.simulator.hulls import Rng
from empvit.simulator.scanner import place

Window = tuple[tuple[float, float], tuple[float, float]]

BREAKWATER_OUT = 4.0
_FAR_AWAY = 150.0  # beyond the scanner's reach
_QUAY_WIDTH = 3.0  # the quay's edge lies below the scan, which meets the sheds behind it


@dataclass(frozen=True)
class Layout:
    angle_deg: float
    """The bearing of the point abeam, where the channel is nearest."""
    opening: tuple[float, float]
    """The view between the breakwaters, as `along` per metre `out`: to the right (negative) and to the left."""
    lanes: tuple[float, float]
    """How far out the nearest and the farthest lane are."""
    quay: float
    """How far out the berths end."""
    open_water: bool
    """Whether there is no quay behind the berths, and so no echo."""
    piles: np.ndarray
    """(piles, 3): along, out and radius."""
    window: Window

    def position(self, along: np.ndarray | float, out: np.ndarray | float) -> np.ndarray:
        """(..., 2) metres in the scanner's frame."""
        return place(np.stack(np.broadcast_arrays(out, along), -1), 0, 0, self.angle_deg)

    def hidden_beyond(self, out: float) -> float:
        """How far along a lane the breakwaters hide everything, on both sides."""
        return out * max(-self.opening[0], self.opening[1])

    def in_view(self, points: np.ndarray) -> np.ndarray:
        """Which points in the channel are inside the window and not behind a breakwater."""
        (nearest, farthest), (right, left) = self.window
        x, y = np.moveaxis(points, -1, 0)
        ranges, bearings = np.hypot(x, y), np.degrees(np.arctan2(y, x))
        right_head, left_head = self.angle_deg + np.degrees(np.arctan(self.opening))
        between = (bearings > max(right, right_head)) & (bearings < min(left, left_head))
        return between & (ranges > nearest) & (ranges < farthest)

    def outlines(self) -> list[np.ndarray]:
        """Everything that never moves."""
        turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
        outlines = [
            self.position(along + radius * np.cos(turn), out + radius * np.sin(turn))
            for along, out, radius in self.piles
        ]
        for slope in self.opening:
            outlines.append(self._block(slope * BREAKWATER_OUT, np.sign(slope) * _FAR_AWAY, -4, BREAKWATER_OUT))
        if not self.open_water:
            outlines.append(self._block(-_FAR_AWAY, _FAR_AWAY, self.quay + _QUAY_WIDTH, self.quay + 10))
        return outlines

    def _block(self, first: float, last: float, near: float, far: float) -> np.ndarray:
        return self.position(np.array([first, last, last, first]), np.array([near, near, far, far]))


def random_layout(rng: Rng) -> Layout:
    right, left = np.tan(np.radians(rng.uniform(48, 66, 2))).tolist()
    nearest = rng.uniform(8, 12)
    farthest = nearest + rng.uniform(9, 13)
    quay = farthest + rng.uniform(12, 14)
    count = rng.integers(2, 5)
    out = rng.uniform(BREAKWATER_OUT + 1, nearest - 2.5, count)
    piles = np.stack([out * np.tan(np.radians(rng.uniform(-45, 45, count))), out, rng.uniform(0.12, 0.3, count)], 1)
    reach, half_angle = float(round(quay + rng.uniform(9, 14))), float(rng.integers(72, 90))
    return Layout(
        angle_deg=rng.uniform(-25, 25),
        opening=(-right, left),
        lanes=(nearest, farthest),
        quay=quay,
        open_water=rng.random() < 0.4,
        piles=piles,
        window=((2.0, reach), (-half_angle, half_angle)),
    )
