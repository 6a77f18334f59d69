"""Scales a scene's windows to 8 bits, following the sea's brightness across the swath."""

from collections.abc import Callable, Sequence

import numpy as np

from swintfrm.imagery.inputs import needs_tiles
from swintfrm.imagery.radiometry import (
    blocks_of,
    guess_form,
    sea_level,
    to_amplitude,
    to_grey,
    widening_step,
)
from swintfrm.imagery.raster import Band, Raster
from swintfrm.imagery.windows import Window

_SAMPLE_SIDE, _SAMPLES_ACROSS = 96, 8
_LEVEL_GRID = 48
_LOCAL_RANGE = (0.6, 4.0)  # of the scene's level: brightening a calm patch further would make ships of noise
_FORM_NAMES = {"db": "dB"}


def _sample_windows(width: int, height: int) -> list[Window]:
    xs, ys = (
        np.unique(np.linspace(0, max(side - _SAMPLE_SIDE, 0), _SAMPLES_ACROSS).astype(int)).tolist()
        for side in (width, height)
    )
    return [Window(x, y, min(x + _SAMPLE_SIDE, width), min(y + _SAMPLE_SIDE, height)) for y in ys for x in xs]


class SceneScaling:
    """Found from a sample of the scene.

    `form` overrides what the values are taken to be. `on_land` says which of (points, 2) are no guide to the sea.
    """

    def __init__(
        self, raster: Raster, form: str | None = None, on_land: Callable[[np.ndarray], np.ndarray] | None = None
    ) -> None:
        self.bands, self.on_land = raster.bands, on_land
        sees_all = not raster.locate and not needs_tiles(raster.width, raster.height)
        whole = Window(0, 0, raster.width, raster.height)
        windows = [whole] if sees_all else _sample_windows(raster.width, raster.height)
        samples = [[band.read(window) for window in windows] for band in self.bands]
        first = np.concatenate([sample.ravel() for sample in samples[0]])
        may_be_picture = not form and (first.dtype == np.uint8 or not raster.locate)
        self.picture_step = widening_step(first) if may_be_picture else None
        # Radar values too may stay under 256 in a sample that has no ships.
        if self.picture_step == 1 and first.dtype != np.uint8 and not sees_all:
            self.picture_step = None
        self.form, self.levels = "amplitude", []
        if self.picture_step:
            return
        blocks = np.concatenate([blocks_of(sample) for sample in samples[0]])
        self.form = form or self.bands[0].form or guess_form(blocks, self.bands[0].nodata)
        waters = [self._water(window) for window in windows]
        for band, values in zip(self.bands, samples, strict=True):
            amplitudes = [self._amplitude(band, *sample) for sample in zip(windows, values, strict=True)]
            at_sea = np.concatenate([amplitude[water] for amplitude, water in zip(amplitudes, waters, strict=True)])
            self.levels.append(sea_level(at_sea) or sea_level(np.concatenate(amplitudes, None)))

    def describe(self) -> str:
        if self.picture_step:
            return "an 8-bit picture, used as it is"
        source = (
            "calibrated to sigma nought"
            if self.bands[0].calibration
            else f"read as {_FORM_NAMES.get(self.form, self.form)}"
        )
        levels = " and ".join(f"{20 * np.log10(level):.1f}" for level in self.levels if level)
        return f"{source}, sea at {levels} dB" if levels else source

    def _water(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Rows and columns of a grid of the window's pixels that are not on land."""
        step = max(max(window.size) // _LEVEL_GRID, 4)
        rows, columns = np.mgrid[: window.size[1] : step, : window.size[0] : step].reshape(2, -1)
        water = ~self.on_land(np.stack([columns + window.left, rows + window.top], 1)) if self.on_land else slice(None)
        return rows[water], columns[water]

    def _amplitude(self, band: Band, window: Window, values: np.ndarray) -> np.ndarray:
        amplitude = to_amplitude(values, self.form, band.nodata)
        if band.calibration:
            amplitude /= band.calibration.over(window.left, window.top, *window.size)
        return amplitude

    @property
    def views(self) -> list[list[int]]:
        """The bands of each picture that is searched: a polarisation alone, or all of a picture's colours."""
        bands = list(range(len(self.bands)))
        return [bands] if self.picture_step else [[band] for band in bands]

    def amplitude(self, window: Window, view: Sequence[int] | None = None) -> np.ndarray:
        """float32. Radar values are divided by their sea level. Several polarisations give their root mean square."""
        view = view or range(len(self.bands))
        planes = [self._amplitude(self.bands[band], window, self.bands[band].read(window)) for band in view]
        if self.picture_step:
            return np.mean(planes, axis=0) / self.picture_step
        for plane, band in zip(planes, view, strict=True):
            plane /= self.levels[band] or sea_level(plane[::4, ::4]) or 1  # a sample can miss a narrow swath
        return planes[0] if len(planes) == 1 else np.sqrt(sum(plane**2 for plane in planes) / len(planes))

    def grey(self, window: Window, view: Sequence[int] | None = None, follow_sea: bool = True) -> np.ndarray:
        amplitude = self.amplitude(window, view)
        if self.picture_step:
            return amplitude.round().clip(max=255).astype(np.uint8)
        sea = amplitude[self._water(window)] if follow_sea else amplitude[:0]
        return to_grey(amplitude, np.clip(sea_level(sea), *_LOCAL_RANGE) if np.count_nonzero(sea) > 50 else 1)
