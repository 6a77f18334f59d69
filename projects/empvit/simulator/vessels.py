"""Simulated boats in a harbour: their sizes, and what they add to a sweep."""

from dataclasses import dataclass, replace

import numpy as np

from empvit.simulator.beams import Beams
from empvit.simulator.courses import Course
from empvit.simulator.hulls import HULLS, Rng, hull_outline
from empvit.simulator.scanner import place

# The hull that each is shaped like, and the ranges of its length and beam in metres.
_OTHER_KINDS = {
    "yacht": ("wooden", (8, 13), (2.8, 3.8)),
    "trawler": ("alloy", (12, 17), (4, 5)),
    "coaster": ("alloy", (25, 25), (5.5, 6.5)),
    "kayak": ("wooden", (3.8, 5.2), (0.55, 0.7)),
}
_STROKE = 1.6  # seconds for a stroke on each side


@dataclass(frozen=True)
class Hull:
    kind: str
    outline: np.ndarray
    """Bow towards +x, with the middle of its whole length at the origin."""

    @property
    def length(self) -> float:
        return float(np.ptp(self.outline[:, 0]))


def random_hull(rng: Rng, kind: str | None = None) -> Hull:
    """By default, one of the small boats of `HULLS`."""
    kind = kind or str(rng.choice(list(HULLS)))
    if kind in HULLS:
        outline = hull_outline(kind, rng)
    else:
        shape, lengths, beams = _OTHER_KINDS[kind]
        outline = HULLS[shape](rng.uniform(*lengths), rng.uniform(*beams) / 2, rng)
    outline = outline[::3]  # a corner every 6 cm is quicker to cast, and about as fine as the beams
    return Hull(kind, outline - ((outline[:, 0].min() + outline[:, 0].max()) / 2, 0))


@dataclass(frozen=True)
class Vessel:
    hull: Hull
    course: Course
    passes: bool = True
    """Whether it belongs in the log."""
    wake: float = 0.0
    """How many metres of spray it trails."""

    @property
    def span(self) -> tuple[float, float]:
        return float(self.course.times[0]), float(self.course.times[-1])

    def delayed(self, seconds: float) -> Vessel:
        return replace(self, course=self.course.delayed(seconds))

    def outline_at(self, time: float) -> np.ndarray:
        return place(self.hull.outline, *self.course.pose(time))

    def draw(self, beams: Beams, time: float, rng: Rng) -> None:
        pose = self.course.pose(time)
        beams.add_outline(place(self.hull.outline, *pose))
        if self.hull.kind == "kayak":
            beams.add_discs(place(_paddle_blades(time), *pose), 0.09)
        if self.wake:
            beams.add_drops(place(self._spray(rng), *pose))

    def _spray(self, rng: Rng) -> np.ndarray:
        """Drops in a V that opens from the quarters, and thins out astern."""
        count = rng.poisson(rng.uniform(1, 5) * self.wake)
        astern = self.wake * rng.random(count) ** 2
        aside = rng.choice([-1, 1], count) * (self.hull.outline[:, 1].max() + 0.2 * astern)
        return np.stack([-0.35 * self.hull.length - astern, aside * rng.uniform(0.4, 1.3, count)], 1)


def _paddle_blades(time: float) -> np.ndarray:
    """The blade that cuts the scan, if one does: it is pulled aft on each side in turn."""
    stroke, part = divmod(2 * time / _STROKE, 1)
    if part > 0.55:
        return np.empty((0, 2))
    return np.array([(0.8 - 2.2 * part, 0.85 if stroke % 2 else -0.85)])
