"""Where a simulated boat is at each moment."""

from dataclasses import dataclass, replace

import numpy as np

from empvit.simulator.hulls import Rng
from empvit.simulator.layout import Layout

_TICK = 0.1  # seconds between a course's poses
_STEERAGE = 0.05  # m/s; a boat that is slowing to a stop would otherwise never arrive


@dataclass(frozen=True)
class Course:
    times: np.ndarray
    positions: np.ndarray
    """(times, 2) metres, of the boat's centre."""
    headings: np.ndarray
    """Degrees, unwrapped."""

    def pose(self, time: float) -> tuple[float, float, float]:
        """x, y and heading. Before the course and after it, the boat lies at its ends."""
        x, y, heading = (float(np.interp(time, self.times, row)) for row in (*self.positions.T, self.headings))
        return x, y, heading

    def delayed(self, seconds: float) -> Course:
        return replace(self, times=self.times + seconds)


def stations(layout: Layout, lane: float, length: float) -> np.ndarray:
    """Metres sailed past the point abeam, from behind one breakwater to behind the other."""
    end = layout.hidden_beyond(lane + 0.15 * length + 0.5) + length / 2 + 1
    return np.arange(-end, end, 0.05)


def slowing_to(stop: float, along: np.ndarray, speed: float, rng: Rng) -> np.ndarray:
    """The speed at each station of a boat that brakes evenly to `stop`, and gathers way after it."""
    return np.sqrt(2 * rng.uniform(0.3, 0.6) * np.abs(along - stop)).clip(_STEERAGE, speed)


def swell(times: np.ndarray, amplitude: float, rng: Rng) -> np.ndarray:
    """A slight to and fro, with a period of a few seconds."""
    return amplitude * rng.uniform(0.4, 1) * np.sin(2 * np.pi * (times / rng.uniform(3, 7) + rng.random()))


def sail(
    layout: Layout,
    along: np.ndarray,
    out: np.ndarray | float,
    speeds: np.ndarray | float,
    rng: Rng,
    wait: float = 0.0,
) -> Course:
    """Follow a track, yawing and surging, and `wait` where it is slowest. Time 0 is nearest to the point abeam."""
    track = layout.position(along, out)
    legs = np.gradient(track, axis=0)
    durations = np.hypot(*legs.T) / speeds
    durations[np.argmin(speeds)] += wait
    arrivals = durations.cumsum()
    arrivals -= arrivals[np.abs(along).argmin()]
    times = np.arange(arrivals[0], arrivals[-1] + _TICK, _TICK)
    bearings = np.interp(times, arrivals, np.unwrap(np.arctan2(legs[:, 1], legs[:, 0])))
    positions = np.stack([np.interp(times, arrivals, axis) for axis in track.T], 1)
    positions += swell(times, 0.08, rng)[:, None] * np.stack([np.cos(bearings), np.sin(bearings)], 1)
    return Course(times, positions, np.degrees(bearings) + swell(times, 2.5, rng))
