"""Simulated birds and people: small round things that move in straight lines, give or take."""

from dataclasses import dataclass

import numpy as np

from empvit.simulator.beams import Beams
from empvit.simulator.hulls import Rng
from empvit.simulator.layout import BREAKWATER_OUT, Layout
from empvit.simulator.scene import Fleet, Scene
from empvit.simulator.traffic import any_lane, either_way


@dataclass(frozen=True)
class Group:
    span: tuple[float, float]
    starts: np.ndarray
    """(members, 2) metres."""
    velocity: np.ndarray
    radius: float
    wander: float
    """How many metres each strays from its place in the group."""
    seen: float
    """The chance that a member cuts the plane of a scan."""

    def draw(self, beams: Beams, time: float, rng: Rng) -> None:
        # Where a member starts sets its phase, so that they do not stray in step.
        strays = self.wander * np.sin(time * np.array([1.1, 1.7]) + 20 * self.starts)
        centres = self.starts + (time - self.span[0]) * self.velocity + strays
        beams.add_discs(centres[rng.random(len(centres)) < self.seen], self.radius)


def _flight(layout: Layout, start: float, count: int, rng: Rng) -> Group:
    """Birds are at the height of the scan only briefly. Half of the flights follow the channel, as a boat would."""
    seconds, speed = rng.uniform(0.3, 2.5), rng.uniform(6, 14)
    turn = rng.uniform(0, 2 * np.pi) if rng.random() < 0.5 else rng.choice([0, np.pi])
    velocity = layout.position(speed * np.cos(turn), speed * np.sin(turn))
    middle = layout.position(rng.uniform(-6, 6), any_lane(layout, rng))
    starts = middle - velocity * seconds / 2 + rng.normal(0, 0.4 * np.sqrt(count), (count, 2))
    return Group((start, start + seconds), starts, velocity, rng.uniform(0.08, 0.2), 0.3, 0.9 if count == 1 else 0.5)


def birds(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    return Scene([_flight(layout, start, 1, rng) for start in rng.uniform(0, 20, 10)])


def flocks(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    return Scene([_flight(layout, start, int(rng.integers(8, 30)), rng) for start in rng.uniform(0, 15, 3)])


def ducks(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """A file of them swims past the point abeam."""
    way, speed, seconds = either_way(rng), rng.uniform(0.3, 0.6), rng.uniform(35, 50)
    astern = rng.uniform(0.5, 1.1, rng.integers(2, 8)).cumsum()
    out = layout.lanes[0] + rng.uniform(0, 5) + rng.normal(0, 0.3, len(astern))
    starts = layout.position(way * (astern.mean() - astern - speed * seconds / 2), out)
    velocity = layout.position(way * speed, rng.uniform(-0.04, 0.04))
    return Scene([Group((0, seconds), starts, velocity, 0.12, 0.1, 0.85)])


def _walk(layout: Layout, out: float, count: int, rng: Rng) -> Group:
    """From one breakwater to the other, or between the doors of two sheds on the quay."""
    way, speed = either_way(rng), rng.uniform(1, 1.7)
    end = min(layout.hidden_beyond(out + 1), rng.uniform(20, 30))
    behind = rng.uniform(0.4, 1.2, count).cumsum()
    starts = layout.position(-way * (end + behind), out + rng.uniform(-0.4, 0.4, count))
    return Group((0, (2 * end + behind[-1] + 1) / speed), starts, layout.position(way * speed, 0), 0.2, 0.06, 1.0)


def people(in_groups: bool, layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """On the pier in front of the scanner, and on the far quay if there is one."""
    paths = [BREAKWATER_OUT - 0.8] if layout.open_water else [BREAKWATER_OUT - 0.8, layout.quay + 1.2]
    return Scene([_walk(layout, out, int(rng.integers(3, 7)) if in_groups else 1, rng) for out in paths])
