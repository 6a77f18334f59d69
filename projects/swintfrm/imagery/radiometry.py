"""From a radar's values, in any of their usual forms, to the 8-bit amplitude that detectors are trained on."""

import cv2
import numpy as np

FORMS = ("amplitude", "intensity", "db")
SEA_GREY = 25  # about the median of SSDD's open sea
_BLOCK = 16


def to_amplitude(values: np.ndarray, form: str, nodata: float | None = None) -> np.ndarray:
    """float32, with 0 for no data. An exact 0 is no data in every form: it is how swath edges are filled."""
    amplitude = values.astype(np.float32)
    if form == "db":
        amplitude = np.where(values == 0, np.float32(0), np.exp(amplitude.clip(max=300) * np.float32(np.log(10) / 20)))
    if values.dtype.kind != "u":
        amplitude[~(np.isfinite(values) & (amplitude > 0))] = 0
    if nodata:
        amplitude[values == nodata] = 0
    return np.sqrt(amplitude, out=amplitude) if form == "intensity" else amplitude


def sea_level(amplitude: np.ndarray) -> float:
    """The sea's typical amplitude, which ships and some land do not move; 0 if there is no data."""
    valid = amplitude[amplitude > 0]
    return 1.15 * float(np.quantile(valid, 0.3)) if len(valid) else 0.0


def to_grey(amplitude: np.ndarray, level: float) -> np.ndarray:
    return cv2.convertScaleAbs(amplitude, alpha=SEA_GREY / level if level else 0)


def blocks_of(values: np.ndarray) -> np.ndarray:
    """(blocks, 256) values of up to about 1,000 small squares."""
    rows, columns = (side // _BLOCK for side in values.shape)
    grid = values[: rows * _BLOCK, : columns * _BLOCK].reshape(rows, _BLOCK, columns, _BLOCK).swapaxes(1, 2)
    step = max(int((rows * columns / 1000) ** 0.5), 1)
    return grid[::step, ::step].reshape(-1, _BLOCK**2)


def _strangeness(amplitude: np.ndarray) -> float:
    """How unlike real SAR amplitude these blocks are, as a sum of squared standard scores."""
    logs = np.log(amplitude.astype(np.float64))
    centred = logs - np.median(logs, axis=1, keepdims=True)
    spreads = centred.std(1)
    calm = centred[spreads <= np.median(spreads)]  # plain speckle, without ships or shores
    low, high = np.percentile(calm, [3, 97])
    symmetric_power = -2 * (low + high) / (low**2 + high**2 + 1e-12)  # 0.3 to 0.7 for amplitude, half for intensity
    level = np.percentile(logs, 20) / np.log(10)
    # Calibrated sea is near -20 dB; digital numbers are near 80; some products use any other scale.
    level_misfit = min(((level + 1) / 0.3) ** 2, ((level - 1.9) / 0.6) ** 2, 9)
    spread_misfit = (np.log(calm.std() / 0.28 + 1e-9) / 0.6) ** 2
    return float(level_misfit + spread_misfit + min(((symmetric_power - 0.5) / 0.2) ** 2, 9))


def guess_form(blocks: np.ndarray, nodata: float | None = None) -> str:
    """The form that, converted to amplitude, looks most like real speckle."""
    present = np.isfinite(blocks) & (blocks != 0) & (blocks != (nodata or 0))
    if present.any() and np.percentile(blocks[present], 5) < -1:
        return "db"
    blocks = blocks[(present & (blocks > 0)).all(1)]
    if not len(blocks):
        return "amplitude"
    forms = FORMS if blocks.max() < 150 else FORMS[:2]
    rarity = {"amplitude": 0, "intensity": 0 if blocks.dtype.kind == "f" else 5, "db": 5}
    return min(forms, key=lambda form: _strangeness(to_amplitude(blocks, form)) + rarity[form])


def widening_step(values: np.ndarray) -> float | None:
    """The factor by which an 8-bit picture was saved at another bit depth, if it is one."""
    for step in (1, 257, 256, 1 / 255):
        levels = values / np.float32(step)
        if levels.min() >= 0 and levels.max() < 255.5 and np.abs(levels - levels.round()).max() < 1e-3:
            return step
    return None
