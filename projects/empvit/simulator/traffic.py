"""Simulated situations in which boats pass. Each scene's clock is 0 when its first boat is abeam."""

import numpy as np

from empvit.simulator.courses import Course, sail, slowing_to, stations, swell
from empvit.simulator.hulls import Rng
from empvit.simulator.layout import Layout
from empvit.simulator.scene import Fleet, Scene
from empvit.simulator.vessels import Hull, Vessel, random_hull

_TOW_GAP = 0.5


def either_way(rng: Rng) -> int:
    """1 is to the left."""
    return int(rng.choice([-1, 1]))


def any_lane(layout: Layout, rng: Rng) -> float:
    return rng.uniform(*layout.lanes)


def _two_lanes(layout: Layout, rng: Rng, widest: float = 8.0) -> tuple[float, float]:
    apart = rng.uniform(4, widest)
    near = rng.uniform(layout.lanes[0], layout.lanes[1] - apart)
    return near, near + apart


def _steady(layout: Layout, hull: Hull, lane: float, way: int, speed: float, rng: Rng) -> Vessel:
    return Vessel(hull, sail(layout, way * stations(layout, lane, hull.length), lane, speed, rng))


def small_boat(layout: Layout, rng: Rng, kind: str | None = None) -> Vessel:
    return _steady(layout, random_hull(rng, kind), any_lane(layout, rng), either_way(rng), rng.uniform(1.5, 5), rng)


def alone(kind: str, layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    return Scene([small_boat(layout, rng, kind)])


def large(kind: str, layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    hull = random_hull(rng, kind)
    lane = rng.uniform(layout.lanes[0] + 0.15 * hull.length, layout.lanes[1])  # it keeps clear of the piles
    return Scene([_steady(layout, hull, lane, either_way(rng), rng.uniform(1.8, 4), rng)])


def kayak(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    lane = layout.lanes[0] + rng.uniform(0, 7)
    return Scene([_steady(layout, random_hull(rng, "kayak"), lane, either_way(rng), rng.uniform(0.9, 1.8), rng)])


def fast(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    hull, lane, wake = random_hull(rng), any_lane(layout, rng), rng.uniform(4, 10)
    along = either_way(rng) * stations(layout, lane, hull.length + 2 * wake)
    return Scene([Vessel(hull, sail(layout, along, lane, rng.uniform(8, 12), rng), wake=wake)])


def crossing(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    (near, far), way = _two_lanes(layout, rng), either_way(rng)
    first = _steady(layout, random_hull(rng), near, way, rng.uniform(1.5, 4.5), rng)
    second = _steady(layout, random_hull(rng), far, -way, rng.uniform(1.5, 4.5), rng)
    return Scene([first, second.delayed(rng.uniform(-2, 2))])


def overtaking(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    lanes, way, speed = rng.permutation(_two_lanes(layout, rng)), either_way(rng), rng.uniform(1.5, 2.8)
    slower = _steady(layout, random_hull(rng), lanes[0], way, speed, rng)
    faster = _steady(layout, random_hull(rng), lanes[1], way, speed * rng.uniform(1.6, 2.4), rng)
    return Scene([slower, faster.delayed(rng.uniform(-1, 1))])


def slow_overtaking(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """A yacht draws slowly past a small boat, and hides it for several seconds."""
    (near, far), way, speed = _two_lanes(layout, rng, widest=5.5), either_way(rng), rng.uniform(1.3, 2)
    small = _steady(layout, random_hull(rng), far, way, speed, rng)
    yacht = _steady(layout, random_hull(rng, "yacht"), near + 0.5, way, speed * rng.uniform(1.1, 1.35), rng)
    return Scene([small, yacht.delayed(rng.uniform(-1.5, 1.5))])


def convoy(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    lane, way, speed = any_lane(layout, rng), either_way(rng), rng.uniform(2, 4)
    boats, astern = [], 0.0
    for _ in range(rng.integers(3, 5)):
        hull = random_hull(rng)
        boat = _steady(layout, hull, lane + rng.uniform(-0.6, 0.6), way, speed, rng)
        boats.append(boat.delayed((astern + hull.length / 2) / speed))
        astern += hull.length + rng.uniform(2, 7)
    return Scene(boats)


def tow(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """The line is taut, so the two surge together. Each yaws on its own."""
    tug, towed, lane, way = random_hull(rng), random_hull(rng), any_lane(layout, rng), either_way(rng)
    astern = (tug.length + towed.length) / 2 + _TOW_GAP
    along = way * stations(layout, lane, towed.length + 2 * astern)
    ahead = sail(layout, along, lane, rng.uniform(1.5, 3), rng)
    headings = ahead.headings.mean() + swell(ahead.times, 3, rng)
    behind = Course(ahead.times, ahead.positions - layout.position(way * astern, 0), headings)
    return Scene([Vessel(tug, ahead), Vessel(towed, behind)])


def stopping(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """It waits a minute, before or after the point abeam, so that the closest approach is still one moment."""
    hull, lane = random_hull(rng), any_lane(layout, rng)
    along = either_way(rng) * stations(layout, lane, hull.length)
    speeds = slowing_to(either_way(rng) * rng.uniform(0.2, 0.55) * lane, along, rng.uniform(1.5, 2.5), rng)
    return Scene([Vessel(hull, sail(layout, along, lane, speeds, rng, wait=60))])


def curving(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """The course bends by 15 to 35 degrees in view, towards the scanner or away from it."""
    hull, (near, far) = random_hull(rng), _two_lanes(layout, rng, widest=6)
    along = either_way(rng) * stations(layout, far, hull.length)
    middle, ends = rng.permutation([near, far])
    out = ends + (middle - ends) * np.exp(-(((along - rng.uniform(-4, 4)) / rng.uniform(16, 24)) ** 2))
    return Scene([Vessel(hull, sail(layout, along, out, rng.uniform(2, 4.5), rng))])


def speeding_up(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    hull, lane, speed = random_hull(rng), any_lane(layout, rng), rng.uniform(1.5, 2.5)
    sailed = stations(layout, lane, hull.length)
    speeds = np.interp(sailed, (-lane, lane), (speed, speed * rng.uniform(1.8, 2.6)))
    return Scene([Vessel(hull, sail(layout, either_way(rng) * sailed, lane, speeds, rng))])
