"""Tells from the speckle's shape whether a radar's values are amplitude, intensity or dB.

Each form is tried on a few quantiles of small blocks, and the one that gives the most usual speckle is kept.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swintfrm.imagery.radiometry import NEPERS_PER_DB, Form
from swintfrm.imagery.sampling import blocks_of

_QUANTILES = np.array([[0.03, 0.05, 0.07, 0.09], [0.42, 0.47, 0.53, 0.58], [0.91, 0.93, 0.95, 0.97]])
_SIGMAS_ACROSS = 3.2  # standard deviations from the low quantiles to the high ones
_LEAST_BLOCKS = 32
_USUAL_SPREAD = 0.23  # at 4.4 looks, as in Sentinel-1 GRD
_DB_STEPS = (1, 10, 100, 1000)
_SEA_DB = (-35, -8)  # when calibrated
_CLEARLY_BETTER = 8


class Speckle(NamedTuple):
    """A band's values, in the file's own units."""

    low: np.ndarray
    """Of each block, as are `middle` and `high`."""
    middle: np.ndarray
    high: np.ndarray
    peak: float
    pixels: int


class Shape(NamedTuple):
    """Of the speckle's amplitude. Only `level` changes with a constant factor."""

    spread: float
    """The standard deviation of its logarithm."""
    symmetric_power: float
    """The power that makes it symmetric: 0.5 to 0.67 for pure speckle at any number of looks."""
    contrast: float
    """dB from the darker blocks to the brightest pixel."""
    level: float
    """Of the darker blocks, in dB."""


def measure_speckle(samples: Sequence[np.ndarray]) -> Speckle | None:
    """`samples` have NaN for no data. None if they hold no block of varying data."""
    for side in (16, 8):  # a chip around a ship has open sea only in small blocks
        blocks = blocks_of(samples, side)
        blocks = blocks[np.isfinite(blocks).mean(1) >= 0.75]
        if len(blocks) >= _LEAST_BLOCKS:
            break
    blocks = np.sort(blocks)  # NaN goes last
    counts = np.isfinite(blocks).sum(1, keepdims=True)
    low, middle, high = (
        np.take_along_axis(blocks, (counts * shares).astype(int), 1).mean(1, dtype=float) for shares in _QUANTILES
    )
    varies = (low < middle) & (middle < high)
    if not varies.any():
        return None
    peak = np.fmax.reduce([np.fmax.reduce(sample, None) for sample in samples])
    return Speckle(low[varies], middle[varies], high[varies], float(peak), int(counts[varies].sum()))


def shape_of(speckle: Speckle, form: Form) -> Shape | None:
    """None if the values cannot have this form, because too many are negative."""
    low, middle, high, peak, _ = speckle
    if form.name == "db":
        factor = NEPERS_PER_DB / form.steps_per_db
        low, middle, high, peak = low * factor, middle * factor, high * factor, peak * factor
    else:
        positive = middle > 0
        if positive.mean() < 0.75:
            return None
        low = np.maximum(low, middle / 100)  # removing thermal noise leaves some values below zero
        power = 0.5 if form.name == "intensity" else 1
        low, middle, high = (power * np.log(values[positive]) for values in (low, middle, high))
        peak = power * np.log(peak)
    calm = high - low <= np.median(high - low)  # without ships or shores
    below, above = (middle - low)[calm].mean(), (high - middle)[calm].mean()
    level = np.quantile(middle, 0.2)
    return Shape(
        spread=(below + above) / _SIGMAS_ACROSS,
        symmetric_power=2 * (below - above) / (below**2 + above**2),
        contrast=(peak - level) / NEPERS_PER_DB,
        level=level / NEPERS_PER_DB,
    )


def _surprise(deviations: float) -> float:
    """Like their square at first, but with long tails, so that no single oddity decides."""
    return 6 * float(np.log1p(deviations**2 / 6))


def _misfit(speckle: Speckle, form: Form) -> float:
    """How unlike real radar data the values are in this form."""
    shape = shape_of(speckle, form)
    if shape is None:
        return 1000
    is_stretched = form.steps_per_db not in _DB_STEPS
    # Averaged intensity can have just the shape of amplitude. Only that tie is settled by the level.
    is_calibrated = _SEA_DB[0] < shape.level < _SEA_DB[1] and not is_stretched
    # Each kind of speckle: its spread and that one's tolerance, how far texture may lower its power, and its rarity.
    kinds = [
        (_USUAL_SPREAD, 0.2, 0.45, 0),
        (0.5, 0.25, 0.1, 2),  # one or two looks
        (0.11, 0.5, 0.45, 1 if is_calibrated else 3),  # averaged or filtered
    ]
    power_excess = shape.symmetric_power - 0.55
    power_noise = 1.5 / (shape.spread * speckle.pixels**0.5)
    misfit = min(
        _surprise(np.log(shape.spread / spread) / tolerance)
        + _surprise(power_excess / np.hypot(power_noise, 0.15 if power_excess > 0 else texture))
        + rarity
        for spread, tolerance, texture, rarity in kinds
    )
    form_rarity = 3.5 if is_stretched else 1.5 if form.name == "db" else 0
    return misfit + form_rarity + _surprise(max(shape.contrast - 55, 0) / 4)


def _candidates(speckle: Speckle, name: str | None) -> list[Form]:
    level = np.quantile(speckle.middle, 0.2)
    steps: list[float] = [step for step in _DB_STEPS if _SEA_DB[0] < level / step < _SEA_DB[1]]
    if not steps:  # the dB may have an offset, or be stretched over a range such as 0 to 1
        spread = np.quantile(speckle.high - speckle.low, 0.25) / _SIGMAS_ACROSS * NEPERS_PER_DB
        steps = [*_DB_STEPS, float(f"{spread / _USUAL_SPREAD:.2g}")]
    forms = [Form("amplitude"), Form("intensity"), *(Form("db", step) for step in steps)]
    return [form for form in forms if name in (None, form.name)]


def guess_forms(speckles: Sequence[Speckle | None], names: Sequence[str | None]) -> list[Form]:
    """Each band's form; `names` has those that are known. Bands share a form unless one clearly has another."""
    measured = [speckle for speckle in speckles if speckle]
    forms = []
    for speckle, name in zip(speckles, names, strict=True):
        if speckle is None:
            forms.append(Form(name or "amplitude"))
            continue
        own = {form: _misfit(speckle, form) for form in _candidates(speckle, name)}
        close = [form for form in own if own[form] < min(own.values()) + _CLEARLY_BETTER]
        forms.append(min(close, key=lambda form: sum(_misfit(other, form) for other in measured)))
    return forms
