"""Scores a harbour log against the simulated truth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.optimize import linear_sum_assignment

from empvit.simulator.truth import TruePassing

_LANE_TOLERANCE = 4.0  # metres; a coaster's near side is 3 m from its centre
_IMPOSSIBLE = 1e9


class Row(Protocol):
    @property
    def closest(self) -> float: ...
    @property
    def direction(self) -> str: ...
    @property
    def speed_ms(self) -> float | None: ...
    @property
    def length_m(self) -> float: ...
    @property
    def distance_m(self) -> float: ...


@dataclass(frozen=True)
class Score:
    """Each boat is in exactly one of `right`, `missed`, `doubled` and `wrong_way`."""

    boats: int
    rows: int
    right: list[TruePassing]
    """Exactly one row, with the right direction."""
    missed: list[TruePassing]
    doubled: list[TruePassing]
    wrong_way: list[TruePassing]
    invented: list[Row]
    """Rows that fit no boat. The extra rows of a doubled boat are not among them."""
    pairs: list[tuple[TruePassing, Row]]
    """Every boat that has a row, with the one that fits it best."""

    @property
    def length_error(self) -> float:
        return median_length_error(self.pairs)

    @property
    def speed_error(self) -> float:
        return median_speed_error(self.pairs)


def median_length_error(pairs: Iterable[tuple[TruePassing, Row]]) -> float:
    """Relative, or NaN if there are no pairs."""
    return _median([abs(row.length_m / boat.length_m - 1) for boat, row in pairs])


def median_speed_error(pairs: Iterable[tuple[TruePassing, Row]]) -> float:
    """A row without a speed is 100% out."""
    return _median([abs((row.speed_ms or 0) / boat.speed_ms - 1) for boat, row in pairs])


def _median(values: list[float]) -> float:
    return float(np.median(values)) if values else float("nan")


def _cost(boat: TruePassing, row: Row) -> float:
    """Seconds apart. Two boats can be abeam at once, so a metre off the lane or the wrong direction adds a second."""
    off_lane = abs(row.distance_m - boat.distance_m)
    if boat.start <= row.closest <= boat.end and off_lane <= _LANE_TOLERANCE:
        return abs(row.closest - boat.time) + off_lane + (row.direction != boat.direction)
    return _IMPOSSIBLE


def score_log(truth: Sequence[TruePassing], rows: Iterable[Row]) -> Score:
    """Match rows to boats one to one. A row that is left over doubles the boat that it fits best, or is invented."""
    rows = list(rows)
    costs = np.array([[_cost(boat, row) for row in rows] for boat in truth]).reshape(len(truth), len(rows))
    possible = costs < _IMPOSSIBLE
    row_of = {boat: row for boat, row in zip(*linear_sum_assignment(costs), strict=True) if possible[boat, row]}
    left_over = sorted(set(range(len(rows))) - set(row_of.values()))
    doubled = {int(costs[:, row].argmin()) for row in left_over if possible[:, row].any()}
    single = [(truth[boat], rows[row]) for boat, row in row_of.items() if boat not in doubled]
    return Score(
        boats=len(truth),
        rows=len(rows),
        right=[boat for boat, row in single if row.direction == boat.direction],
        missed=[boat for number, boat in enumerate(truth) if number not in row_of],
        doubled=[truth[number] for number in sorted(doubled)],
        wrong_way=[boat for boat, row in single if row.direction != boat.direction],
        invented=[rows[row] for row in left_over if not possible[:, row].any()],
        pairs=[(truth[boat], rows[row]) for boat, row in row_of.items()],
    )
