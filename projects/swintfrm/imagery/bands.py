"""Chooses the bands that hold a radar's picture, from their names and from a sample of their pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from swintfrm.imagery.fill import far_below, find_fills, without_fills
from swintfrm.imagery.forms import Speckle, measure_speckle
from swintfrm.imagery.names import is_auxiliary, polarisation_of
from swintfrm.imagery.raster import Band, Raster
from swintfrm.imagery.sampling import SAMPLE_SIDE, blocks_of, has_data, with_gaps
from swintfrm.imagery.windows import Window

_NEAR, _FAR = 4, 32  # pixels
_LEAST_ROUGHNESS = 0.45  # terrain stays under 0.35
_LEAST_LEVELS = 5  # a mask has fewer


@dataclass(frozen=True)
class SampledBand:
    band: Band
    samples: list[np.ndarray]
    """The band's values in each of the sample's windows."""

    @cached_property
    def floats(self) -> list[np.ndarray]:
        return [with_gaps(sample, self.band.nodata) for sample in self.samples]

    @cached_property
    def speckle(self) -> Speckle | None:
        samples = self.floats
        if fill := far_below(samples):  # it is black in every form, but would bend the speckle's shape
            samples = [with_gaps(sample, fill) for sample in samples]
        if self.samples[0].dtype.kind != "f":  # so would the rounding of small numbers, which this undoes
            rng = np.random.default_rng(0)
            samples = [sample + (rng.random(sample.shape, np.float32) - 0.5) for sample in samples]
        return measure_speckle(samples)

    @cached_property
    def roughness(self) -> float:
        """How much near pixels differ, for how much far ones do: about 1 for speckle, 0.125 for a ramp or an edge."""
        length = min(SAMPLE_SIDE, *(sample.shape[1] for sample in self.floats))
        rows = [sample[:: max(len(sample) // 12, 1), : sample.shape[1] // length * length] for sample in self.floats]
        lines = np.concatenate([row.reshape(-1, length) for row in rows], dtype=float)
        if len(np.unique(lines[np.isfinite(lines)])) < _LEAST_LEVELS:
            return 0
        near, far = (_mean_difference(lines, min(lag, length // 2)) for lag in (_NEAR, _FAR))
        ratios = near[far > 0] / far[far > 0]
        return float(np.quantile(ratios, 0.75)) if len(ratios) else 1  # a strip of data can be too narrow to tell

    @property
    def has_speckle(self) -> bool:
        if polarisation_of(self.band.name):
            return self.roughness > 0
        is_chip = max(self.samples[0].shape) < SAMPLE_SIDE  # where one ship can make most of the differences
        return self.roughness >= _LEAST_ROUGHNESS / (2 if is_chip else 1)

    @property
    def swings_about_zero(self) -> bool:
        """As a phase and each part of a complex image do, however bright the ground is."""
        if self.speckle is None:
            return False
        low, middle, high, *_ = self.speckle
        is_centred = np.mean(np.abs(middle) < 0.15 * (high - low)) > 0.8
        return bool(is_centred and abs(np.median((high + low) / (high - low))) < 0.05)  # a sea at 0 dB is lopsided


def _mean_difference(lines: np.ndarray, lag: int) -> np.ndarray:
    """For each line, between pixels that lie `lag` apart; 0 if it has few such pairs."""
    differences = np.abs(lines[:, lag:] - lines[:, : lines.shape[1] - lag])
    counts = np.isfinite(differences).sum(1)
    return np.where(counts >= differences.shape[1] / 4, np.nansum(differences, 1) / counts.clip(1), 0)


def without_fill(
    raster: Raster, windows: Sequence[Window], sampled: SampledBand, least: float = -np.inf
) -> SampledBand:
    """The band with no data in place of any undeclared fill whose value is at least `least`."""
    band = sampled.band
    fills = [value for value in find_fills(raster, windows, sampled.samples) if value != band.nodata and value >= least]
    samples = [without_fills(sample, fills) for sample in sampled.samples]
    if not fills or not has_data(samples):  # if all is flat, nothing is a border
        return sampled
    return SampledBand(replace(band, read=lambda window: without_fills(band.read(window), fills)), samples)


def radar_candidates(bands: Sequence[Band]) -> list[Band]:
    """Those whose names do not rule them out, or all if none is left."""
    return [band for band in bands if not is_auxiliary(band.name)] or list(bands)


def with_speckle(bands: Sequence[SampledBand]) -> list[SampledBand]:
    """Without angles, heights, masks and empty bands; or all if none has speckle."""
    if len(bands) == 1:
        return list(bands)
    return [band for band in bands if band.has_speckle] or list(bands)


def _are_complex_parts(first: SampledBand, second: SampledBand) -> bool:
    is_one_polarisation = polarisation_of(first.band.name) == polarisation_of(second.band.name)
    return is_one_polarisation and first.swings_about_zero and second.swings_about_zero


def _magnitude(real: SampledBand, imaginary: SampledBand) -> SampledBand:
    def magnitude(i: np.ndarray, q: np.ndarray) -> np.ndarray:
        i, q = (np.nan_to_num(with_gaps(values, real.band.nodata)) for values in (i, q))
        return np.hypot(i, q)

    name = polarisation_of(real.band.name) or ""
    band = Band(lambda at: magnitude(real.band.read(at), imaginary.band.read(at)), form="amplitude", name=name)
    return SampledBand(band, list(map(magnitude, real.samples, imaginary.samples, strict=True)))


def _join_complex_parts(bands: Sequence[SampledBand]) -> list[SampledBand]:
    left, joined = list(bands), []
    while left:
        band = left.pop(0)
        is_pair = left and _are_complex_parts(band, left[0])
        joined.append(_magnitude(band, left.pop(0)) if is_pair else band)
    return [band for band in joined if not band.swings_about_zero] or joined


def _is_copy(first: SampledBand, second: SampledBand) -> bool:
    """Whether both rise and fall together in every block, as an amplitude and its square or its dB do."""
    rises = [np.sign(np.diff(blocks_of(band.floats, 8))) for band in (first, second)]
    agreement = rises[0] * rises[1]
    return bool((agreement > 0).any() and (agreement < 0).mean(1).max() < 0.05)


def polarisations_in(bands: Sequence[SampledBand]) -> list[SampledBand]:
    """Each once. Past two that have no names come ratios and other blends."""
    chosen: list[SampledBand] = []
    for band in _join_complex_parts(bands):
        name = polarisation_of(band.band.name)
        known = [polarisation_of(other.band.name) for other in chosen]
        if name and all(known):
            is_new = name not in known
        else:
            is_new = len(chosen) < 2 and not any(_is_copy(other, band) for other in chosen)
        if is_new:
            chosen.append(band)
    return chosen
