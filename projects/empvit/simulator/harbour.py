"""A simulated harbour: a random layout, situations one after another, and the log that they should give."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from empvit.scans.scan import Scan
from empvit.simulator.beams import Beams
from empvit.simulator.hulls import Rng
from empvit.simulator.layout import random_layout
from empvit.simulator.moorings import BERTHS, first_fleet
from empvit.simulator.scene import Fleet, Scene
from empvit.simulator.situations import SITUATIONS
from empvit.simulator.truth import TruePassing, is_seen_well, true_passing
from empvit.simulator.vessels import Vessel

__all__ = ["SITUATIONS", "Harbour", "TruePassing"]

QUIET = "quiet"
_SWAY_TICK = 0.4  # seconds; moored boats move a centimetre or so in it, so they are cast only this often
_DRAWS = 200


class Period(NamedTuple):
    situation: str
    """Its name, or `quiet`."""
    start: float
    end: float
    scene: Scene
    fleet: Fleet
    """The boats that lie moored throughout."""


class Harbour:
    """The seed and the situations decide what happens. The rate (Hz) and step (degrees) only decide how it is scanned.

    Situations may be repeated. If `berthing` finds every berth taken, a boat leaves first, and if `leaving` finds
    them all empty, one berths first.
    """

    def __init__(
        self, seed: int, situations: Iterable[str] = tuple(SITUATIONS), rate: float = 25.0, step: float = 1 / 6
    ) -> None:
        situations = tuple(situations)
        if unknown := sorted(set(situations) - set(SITUATIONS)):
            raise ValueError(f"Unknown situations: {', '.join(unknown)}. Choose from {', '.join(SITUATIONS)}.")
        if not (rate > 0 and step > 0):
            raise ValueError("The rate and the step must be positive.")
        self.seed, self.rate, self.step = seed, rate, step
        rng = np.random.default_rng([seed, 0])
        self.layout = random_layout(rng)
        self.window = self.layout.window
        self.seconds = 0.0
        self.periods: list[Period] = []
        self.truth: list[TruePassing] = []
        self._fleet = first_fleet(self.layout, rng)
        self._pause(rng)
        for situation in situations:
            self._make_room(situation, rng)
            self._play(situation, rng)
        self.truth.sort(key=lambda passing: passing.time)

    def scans(self) -> Iterator[Scan]:
        return self._scans(self.periods, np.random.default_rng([self.seed, 1]))

    def empty_scans(self, count: int) -> Iterator[Scan]:
        """The harbour as it is before anything happens, to learn a site from."""
        quiet = self.periods[0]._replace(end=(count - 0.5) / self.rate)
        return self._scans([quiet], np.random.default_rng([self.seed, 2]))

    def situation_at(self, time: float) -> str:
        return next((period.situation for period in self.periods if period.start <= time < period.end), QUIET)

    def _scenery(self, step: float) -> Beams:
        beams = Beams(step)
        for outline in self.layout.outlines():
            beams.add_outline(outline)
        return beams

    def _pause(self, rng: Rng) -> None:
        self._append(QUIET, rng.uniform(4, 7), Scene([]))

    def _append(self, situation: str, seconds: float, scene: Scene) -> None:
        staying = {name: boat for name, boat in self._fleet.items() if name not in scene.moves}
        self.periods.append(Period(situation, self.seconds, self.seconds + seconds, scene, staying))
        self.seconds += seconds
        self._fleet = staying | {name: boat for name, boat in scene.moves.items() if boat is not None}

    def _make_room(self, situation: str, rng: Rng) -> None:
        taken = [name in self._fleet for name in BERTHS]
        if situation == "berthing" and all(taken):
            self._play("leaving", rng)
        if situation == "leaving" and not any(taken):
            self._play("berthing", rng)

    def _play(self, situation: str, rng: Rng) -> None:
        scene = self._fair_scene(situation, rng)
        first, last = scene.span
        for boat in _passing_boats(scene):
            self.truth.append(true_passing(situation, boat.delayed(self.seconds - first), self.layout))
        self._append(situation, last - first, scene)
        self._pause(rng)

    def _fair_scene(self, situation: str, rng: Rng) -> Scene:
        """No log could be asked for a boat that stays hidden, so such a scene is drawn again."""
        scenery = self._scenery(1 / 6)
        for _ in range(_DRAWS):
            scene = SITUATIONS[situation](self.layout, self._fleet, rng)
            boats = _passing_boats(scene)
            if all(is_seen_well(one, [b for b in boats if b is not one], self.layout, scenery) for one in boats):
                return scene
        raise ValueError(f"The layout of seed {self.seed} gives no clear view of {situation}.")

    def _scans(self, periods: Iterable[Period], rng: Rng) -> Iterator[Scan]:
        scenery = self._scenery(self.step)
        for period in periods:
            actors = [(*actor.span, actor) for actor in period.scene.actors]
            lag = period.start - (period.scene.span[0] if actors else 0)  # of the scene's clock
            background, cast_at = scenery, -math.inf
            for number in range(math.ceil(period.start * self.rate), math.ceil(period.end * self.rate)):
                time = number / self.rate
                if time - cast_at >= _SWAY_TICK:
                    background, cast_at = scenery.copy(), time
                    for boat in period.fleet.values():
                        background.add_outline(boat.outline_at(time))
                beams = background.copy()
                for first, last, actor in actors:
                    if first <= time - lag <= last:
                        actor.draw(beams, time - lag, rng)
                yield beams.measure(rng, time)


def _passing_boats(scene: Scene) -> list[Vessel]:
    return [actor for actor in scene.actors if isinstance(actor, Vessel) and actor.passes]
