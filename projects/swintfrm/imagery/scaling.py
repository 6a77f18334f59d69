"""Scales a scene's windows to 8 bits, following the sea's brightness across the swath."""

from collections.abc import Callable, Sequence

import numpy as np

from mmship.errors import UserError
from swintfrm.imagery.bands import SampledBand, polarisations_in, radar_candidates, with_speckle, without_fill
from swintfrm.imagery.forms import guess_forms, shape_of
from swintfrm.imagery.inputs import needs_tiles
from swintfrm.imagery.names import is_auxiliary, polarisation_of
from swintfrm.imagery.radiometry import Form, sea_level, to_amplitude, to_grey, widening_step
from swintfrm.imagery.raster import Raster
from swintfrm.imagery.sampling import has_data, spread_windows, windows_on_data
from swintfrm.imagery.windows import Window

_LEVEL_GRID = 48
_LOCAL_RANGE = (0.6, 4.0)  # of the scene's level: brightening a calm patch further would make ships of noise
_MOST_BANDS = 16
_SPREADS = (0.01, 2.0)  # of log amplitude: a thousand looks give 0.016, and one look 0.6
_MOST_CONTRAST = 100  # dB


def _sample(raster: Raster, sees_all: bool) -> tuple[list[Window], list[SampledBand]]:
    bands = radar_candidates(raster.bands)[:_MOST_BANDS]

    def read(windows: list[Window]) -> list[SampledBand]:
        by_window = [[band.read(window) for band in bands] for window in windows]  # a file's bands share its blocks
        return [SampledBand(band, list(samples)) for band, *samples in zip(bands, *by_window, strict=True)]

    windows = [Window(0, 0, raster.width, raster.height)] if sees_all else spread_windows(raster)
    sampled = read(windows)
    if len(windows) > 1 and not any(has_data(band.samples) for band in sampled):
        windows += windows_on_data(raster, bands)
        sampled = read(windows)
    return windows, sampled


def _picture_step(band: SampledBand, sees_all: bool) -> float | None:
    """The factor by which the band's values exceed those of an 8-bit picture, if it is one."""
    if band.samples[0].dtype == np.uint8:
        return 1
    if band.band.calibration:
        return None
    step = widening_step(np.nan_to_num(np.concatenate(band.floats, None), copy=False))
    return None if step == 1 and not sees_all else step  # radar values too may stay under 256 where no ship is


class SceneScaling:
    """Found from a sample of the scene.

    `form` overrides what the values are taken to be. `on_land` says which of (points, 2) are no guide to the sea.
    """

    def __init__(
        self, raster: Raster, form: str | None = None, on_land: Callable[[np.ndarray], np.ndarray] | None = None
    ) -> None:
        self.on_land, self._position_note = on_land, raster.note
        sees_all = not raster.locate and not needs_tiles(raster.width, raster.height)
        windows, sampled = _sample(raster, sees_all)
        sampled = with_speckle(sampled)
        self.picture_step = None if form else _picture_step(sampled[0], sees_all)
        if self.picture_step:
            sampled = sampled[:3]
            if raster.locate:  # a white border; any darker grey can be a flat sea
                sampled = [without_fill(raster, windows, band, 254.5 * self.picture_step) for band in sampled]
            self.forms = [Form("amplitude")] * len(sampled)
        else:
            sampled = polarisations_in([without_fill(raster, windows, band) for band in sampled])
            names = [form or band.band.form for band in sampled]
            self.forms = guess_forms([band.speckle for band in sampled], names)
        self.bands = [band.band for band in sampled]
        self.levels = [] if self.picture_step else self._sea_levels(windows, sampled)
        self.doubt = self._doubt(sampled[0], is_told=bool(form), is_located=bool(raster.locate))
        """Why the values are no radar picture of sea or land, if they are not. No ships would then mean nothing."""

    def _sea_levels(self, windows: Sequence[Window], sampled: Sequence[SampledBand]) -> list[float]:
        waters, levels = [self._water(window) for window in windows], []
        for index, band in enumerate(sampled):
            amplitudes = [self._amplitude(index, *sample) for sample in zip(windows, band.samples, strict=True)]
            at_sea = np.concatenate([amplitude[water] for amplitude, water in zip(amplitudes, waters, strict=True)])
            levels.append(sea_level(at_sea) or sea_level(np.concatenate(amplitudes, None)))
        return levels

    def _doubt(self, first: SampledBand, is_told: bool, is_located: bool) -> str | None:
        if self.picture_step and not is_located:
            return None  # a picture may have been edited in any way
        if not any(np.isfinite(sample).any() for sample in first.floats):
            return "holds no data"
        is_told_by_file = first.band.form or polarisation_of(first.band.name) or self.picture_step
        if is_auxiliary(first.band.name) and not (is_told or is_told_by_file):
            return f"holds {first.band.name}, not a radar's picture; if it is one, give --values"
        if not (is_told or first.band.form or first.has_speckle):
            return "has no speckle, so it is a mask, an angle or a height; if it is a radar's picture, give --values"
        if self.picture_step or not first.speckle:
            return None
        if not is_told and first.swings_about_zero:
            return "holds a phase or half of a complex image; if it is a radar's picture in dB, give --values db"
        shape = shape_of(first.speckle, self.forms[0])
        if shape is None:
            return f"its values are negative, so they cannot be {self.forms[0]}"
        if not is_told and not (_SPREADS[0] < shape.spread < _SPREADS[1] and shape.contrast < _MOST_CONTRAST):
            return "its values make no plausible sea as amplitude, intensity or dB; name their form with --values"
        return None

    def refuse_if_implausible(self, name: str) -> None:
        if self.doubt:
            raise UserError(f"{name}: {self.doubt}")

    def describe(self) -> str:
        return "; ".join(filter(None, [self._describe_values(), self._position_note]))

    def _describe_values(self) -> str:
        if self.picture_step:
            return "an 8-bit picture, used as it is"
        forms = " and ".join(dict.fromkeys(map(str, self.forms)))
        source = "calibrated to sigma nought" if self.bands[0].calibration else f"read as {forms}"
        levels = " and ".join(f"{20 * np.log10(level):.1f}" for level in self.levels if level)
        return f"{source}, sea at {levels} dB" if levels else source

    def _water(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Rows and columns of a grid of the window's pixels that are not on land."""
        step = max(max(window.size) // _LEVEL_GRID, 4)
        rows, columns = np.mgrid[: window.size[1] : step, : window.size[0] : step].reshape(2, -1)
        water = ~self.on_land(np.stack([columns + window.left, rows + window.top], 1)) if self.on_land else slice(None)
        return rows[water], columns[water]

    def _amplitude(self, index: int, window: Window, values: np.ndarray) -> np.ndarray:
        band = self.bands[index]
        amplitude = to_amplitude(values, self.forms[index], band.nodata)
        if band.calibration:
            amplitude /= band.calibration.over(window.left, window.top, *window.size)
        return amplitude

    @property
    def views(self) -> list[list[int]]:
        """The bands of each picture that is searched: a polarisation alone, or all of a picture's colours."""
        bands = list(range(len(self.bands)))
        are_colours = self.picture_step and not all(polarisation_of(band.name) for band in self.bands)
        return [bands] if are_colours else [[band] for band in bands]

    def amplitude(self, window: Window, view: Sequence[int] | None = None) -> np.ndarray:
        """float32. Radar values are divided by their sea level. Several polarisations give their root mean square."""
        view = view or range(len(self.bands))
        planes = [self._amplitude(band, window, self.bands[band].read(window)) for band in view]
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
