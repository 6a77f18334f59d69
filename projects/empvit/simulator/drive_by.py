"""One outline that passes the scanner alone. It is a cheap source of many labelled passings."""

import numpy as np

from empvit.scans.scan import Scan
from empvit.simulator.hulls import Rng
from empvit.simulator.scanner import place, scan_outlines

WINDOW_DEG = (-60.0, 60.0)
"""The bearings that the boat crosses, from beyond one end to beyond the other."""
_QUAY = np.array([(45.0, -100), (46, -100), (46, 100), (45, 100)])
_PILE = 0.2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_SCANS = 36


def drive_by(outline: np.ndarray, rng: Rng) -> list[Scan]:
    """The first scan shows the empty water. The lane, heading, yaw, speed, beam step and piles are random."""
    step = float(rng.choice([1 / 6, 1 / 6, 1 / 4, 1 / 3, 1 / 2]))
    length, beam = np.ptp(outline, axis=0)
    lane = beam / 2 + rng.uniform(5, 5 + 3 / step)  # a coarser step is used from nearer
    heading, speed = rng.choice([-90, 90]) + rng.uniform(-8, 8), rng.uniform(1.5, 5)
    onward = np.array([np.cos(np.radians(heading)), np.sin(np.radians(heading))])
    piles = [
        place(_PILE, rng.uniform(0.5, 0.7) * lane, rng.uniform(-0.7, 0.7) * lane, 0) for _ in range(rng.integers(4))
    ]
    scenery = [_QUAY, *piles]
    reach = 2.2 * lane + length / 2
    travelled = np.linspace(-reach, reach, max(_SCANS, round(2 * reach / 1.5)))
    times = 1 + (travelled + reach) / speed
    yaws = rng.uniform(0, 2) * np.sin(times * rng.uniform(0.5, 1.5) + rng.uniform(0, 2 * np.pi))
    scans = [scan_outlines(scenery, rng, step, 0.0)]
    for metres, time, yaw in zip(travelled, times, yaws, strict=True):
        x, y = (lane, 0) + metres * onward
        scans.append(scan_outlines([*scenery, place(outline, x, y, heading + yaw)], rng, step, float(time)))
    return scans
