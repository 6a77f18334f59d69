"""From a radar's values, in any of their usual forms, to the 8-bit amplitude that detectors are trained on."""

from typing import NamedTuple

import cv2
import numpy as np

SEA_GREY = 25  # about the median of SSDD's open sea
NEPERS_PER_DB = float(np.log(10) / 20)  # of amplitude
LARGEST_VALUE = 1e30  # only fill lies beyond it


class Form(NamedTuple):
    """What a band's values are."""

    name: str
    """`amplitude`, `intensity` or `db`."""
    steps_per_db: float = 1

    def __str__(self) -> str:
        if self.name != "db":
            return self.name
        return "dB" if self.steps_per_db == 1 else f"dB x {self.steps_per_db:g}"


def as_float32(values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):  # float64's lowest number is a common fill
        return values.astype(np.float32)


def to_amplitude(values: np.ndarray, form: Form, nodata: float | None = None) -> np.ndarray:
    """float32, with 0 for no data. An exact 0 is no data in every form: it is how swath edges are filled."""
    amplitude = as_float32(values)
    if form.name == "db":
        limit = 300 * form.steps_per_db
        nepers = amplitude.clip(-limit, limit) * np.float32(NEPERS_PER_DB / form.steps_per_db)
        amplitude = np.where((values != 0) & (np.abs(amplitude) < limit), np.exp(nepers), np.float32(0))
    elif values.dtype.kind != "u":
        amplitude[~((amplitude > 0) & (amplitude < LARGEST_VALUE))] = 0
    if nodata:
        amplitude[values == nodata] = 0
    return np.sqrt(amplitude, out=amplitude) if form.name == "intensity" else amplitude


def sea_level(amplitude: np.ndarray) -> float:
    """The sea's typical amplitude, which ships and some land do not move; 0 if there is no data."""
    valid = amplitude[amplitude > 0]
    return 1.15 * float(np.quantile(valid, 0.3)) if len(valid) else 0.0


def to_grey(amplitude: np.ndarray, level: float) -> np.ndarray:
    return cv2.convertScaleAbs(amplitude, alpha=SEA_GREY / level if level else 0)


def widening_step(values: np.ndarray) -> float | None:
    """The factor by which an 8-bit picture was saved at another bit depth, if it is one."""
    if values.min() < 0:
        return None
    top = float(values.max())
    for step in (1, 257, 256, 1 / 255):
        # Values under one step would all round to black, however much they vary.
        if top / step < 255.5 and (top == 0 or top / step > 0.5):
            levels = values / np.float32(step)
            if np.abs(levels - levels.round()).max() < 1e-3:
                return step
    return None
