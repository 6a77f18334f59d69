"""The beams of one simulated LMS511 sweep, to which things are added one at a time."""

from copy import copy

import numpy as np

from empvit.scans.scan import Scan, bearings_of
from empvit.simulator.hulls import Rng
from empvit.simulator.scanner import _NOISE, _NOISE_AT, cast_rays

_REACH = 80.0  # metres, from the scanner's data sheet
_DROPOUTS = 0.02
_GRAZING = 0.25  # the cosine of incidence below which echoes start to fail


class Beams:
    """Each beam keeps its nearest hit: the true range (inf for none) and the cosine of incidence."""

    def __init__(self, step: float) -> None:
        self.step = step
        self.angles = np.arange(-95, 95 + step / 2, step)
        self.directions = np.stack([np.cos(np.radians(self.angles)), np.sin(np.radians(self.angles))])
        self.ranges = np.full(len(self.angles), np.inf)
        self.incidence = np.zeros(len(self.angles))

    def copy(self) -> Beams:
        other = copy(self)
        other.ranges, other.incidence = self.ranges.copy(), self.incidence.copy()
        return other

    def add_outline(self, outline: np.ndarray) -> None:
        ranges, incidence = cast_rays(outline, self.angles)
        nearer = ranges < self.ranges
        self.ranges[nearer], self.incidence[nearer] = ranges[nearer], incidence[nearer]

    def add_discs(self, centres: np.ndarray, radius: float) -> None:
        """Round things, such as birds and people."""
        ahead = centres @ self.directions  # (discs, beams)
        half_chords_squared = radius**2 - ((centres**2).sum(1, keepdims=True) - ahead**2)
        disc, beam = np.nonzero((half_chords_squared > 0) & (ahead > radius))
        half_chords = np.sqrt(half_chords_squared[disc, beam])
        self._add_hits(beam, ahead[disc, beam] - half_chords, half_chords / radius)

    def add_drops(self, points: np.ndarray) -> None:
        """Rain or spray: each drop stops one beam."""
        beam = np.rint((bearings_of(points) - self.angles[0]) / self.step).astype(int)
        swept = (beam >= 0) & (beam < len(self.angles))
        self._add_hits(beam[swept], np.hypot(*points[swept].T), np.full(swept.sum(), _GRAZING))

    def _add_hits(self, beam: np.ndarray, ranges: np.ndarray, incidence: np.ndarray) -> None:
        np.minimum.at(self.ranges, beam, ranges)
        nearest = ranges == self.ranges[beam]
        self.incidence[beam[nearest]] = incidence[nearest]

    def measure(self, rng: Rng, time: float) -> Scan:
        """What the scanner reports, with its noise and dropouts."""
        loss = _DROPOUTS + 0.9 * np.maximum(1 - self.incidence / _GRAZING, 0)
        echo = (rng.random(len(loss)) > loss) & (self.ranges < _REACH)
        ranges = self.ranges[echo]
        ranges += rng.standard_normal(len(ranges)) * np.interp(ranges, _NOISE_AT, _NOISE)
        rssi = (130 + 120 * self.incidence[echo] - 1.5 * ranges).astype(np.int64)  # plausible, not calibrated
        points = (self.directions.compress(echo, axis=1) * ranges).T
        return Scan(self.angles[echo], ranges, points, rssi, time)
