"""What a simulated situation is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from empvit.simulator.beams import Beams
from empvit.simulator.hulls import Rng
from empvit.simulator.scanner import place
from empvit.simulator.vessels import Hull


class Actor(Protocol):
    @property
    def span(self) -> tuple[float, float]:
        """When it is there, on its scene's clock."""

    def draw(self, beams: Beams, time: float, rng: Rng) -> None: ...


class Moored(NamedTuple):
    hull: Hull
    x: float
    y: float
    heading: float

    def outline_at(self, time: float) -> np.ndarray:
        """No boat lies quite still. Its position sets the phase, so that the boats do not move in step."""
        sway, yaw = np.sin(2 * np.pi * time / np.array([7.3, 11.0]) + (self.x, self.y))
        return place(self.hull.outline, self.x + 0.03 * sway, self.y, self.heading + yaw)


Fleet = Mapping[str, Moored]
"""The moored boats, by the name of their berth or buoy, the longest there first."""


@dataclass(frozen=True)
class Scene:
    actors: Sequence[Actor]
    moves: Mapping[str, Moored | None] = field(default_factory=dict)
    """The berths and buoys whose boats are among the actors, and what lies at each afterwards."""

    @property
    def span(self) -> tuple[float, float]:
        return min(actor.span[0] for actor in self.actors), max(actor.span[1] for actor in self.actors)
