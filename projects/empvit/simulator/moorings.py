"""Simulated situations at the berths and buoys. None of these boats passes the scanner."""

import numpy as np

from empvit.simulator.courses import Course, sail, slowing_to
from empvit.simulator.hulls import Rng
from empvit.simulator.layout import Layout
from empvit.simulator.scene import Fleet, Moored, Scene
from empvit.simulator.vessels import Hull, Vessel, random_hull

# Metres along the channel.
BERTHS = {"outer right berth": -21.0, "inner right berth": -13.0, "inner left berth": 13.0, "outer left berth": 21.0}
_BUOYS = {"right buoy": -5.0, "left buoy": 5.0}
_VEERING = 22.0  # metres along the channel in which a boat gets from its lane to its berth


def first_fleet(layout: Layout, rng: Rng) -> dict[str, Moored]:
    """A boat at each buoy, and at two of the berths with its bow towards the way out."""
    fleet = {}
    for name in rng.choice(list(BERTHS), 2, replace=False).tolist():
        x, y = layout.position(BERTHS[name], _alongside(layout))
        fleet[name] = Moored(random_hull(rng), x, y, layout.angle_deg + 90 * np.sign(BERTHS[name]))
    wind = rng.uniform(0, 360)
    for name, along in _BUOYS.items():
        x, y = layout.position(along + rng.uniform(-1, 1), layout.lanes[1] + rng.uniform(7, 9))
        fleet[name] = Moored(random_hull(rng), x, y, wind + rng.uniform(-15, 15))
    return fleet


def _alongside(layout: Layout) -> float:
    return layout.quay - 1.3


def _approach(layout: Layout, berth: str, hull: Hull, rng: Rng) -> Course:
    """In from the berth's own side, so that the boat never gets abeam of the scanner."""
    lane, stop = layout.lanes[1] - rng.uniform(0, 3), abs(BERTHS[berth])
    along = np.arange(stop, layout.hidden_beyond(layout.quay) + hull.length + 1, 0.05)[::-1]
    veered = (1 + np.cos(np.pi * np.minimum((along - stop) / _VEERING, 1))) / 2
    out = lane + veered * (_alongside(layout) - lane)
    speeds = slowing_to(stop, along, rng.uniform(1.5, 2.5), rng)
    return sail(layout, np.sign(BERTHS[berth]) * along, out, speeds, rng)


def berthing(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    berth, hull = str(rng.choice([name for name in BERTHS if name not in fleet])), random_hull(rng)
    course = _approach(layout, berth, hull, rng)
    return Scene([Vessel(hull, course, passes=False)], {berth: Moored(hull, *course.pose(np.inf))})


def leaving(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """An approach in reverse, by the boat that has lain longest. One that came in bow first goes out astern."""
    berth = next(name for name in fleet if name in BERTHS)
    boat = fleet[berth]
    inward = _approach(layout, berth, boat.hull, rng)
    positions, headings = inward.positions[::-1], inward.headings[::-1]
    course = Course(
        -inward.times[::-1], positions - positions[0] + (boat.x, boat.y), headings - headings[0] + boat.heading
    )
    return Scene([Vessel(boat.hull, course, passes=False)], {berth: None})


def swinging(layout: Layout, fleet: Fleet, rng: Rng) -> Scene:
    """Gusts swing the boats about their bows, and the wind settles in a new direction."""
    times = np.arange(0, rng.uniform(40, 60), 0.1)
    progress, shift = times / times[-1], rng.uniform(-40, 40)
    actors, moves = [], {}
    for name in _BUOYS:
        boat = fleet[name]
        gusts = rng.uniform(20, 45) * np.sin(2 * np.pi * (times / rng.uniform(15, 30) + rng.random()))
        headings = boat.heading + gusts * np.sin(np.pi * progress) + shift * progress
        to_bow = boat.hull.length / 2 * np.stack([np.cos(np.radians(headings)), np.sin(np.radians(headings))], 1)
        course = Course(times, to_bow[0] - to_bow + (boat.x, boat.y), headings)
        actors.append(Vessel(boat.hull, course, passes=False))
        moves[name] = Moored(boat.hull, *course.pose(np.inf))
    return Scene(actors, moves)
