"""All the steps in order, with the settings that a model was trained with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from empvit.contours.clean import drop_isolated_points
from empvit.contours.colour import pseudo_colour, with_detail_fields
from empvit.contours.fit import along_chord, fit_polynomials, split_segments
from empvit.contours.gasf import check_series, gasf, resample, scale_series
from empvit.contours.stitch import join_views, stitch_polynomials

SERIES_LENGTH = 256

Sizes = dict[str, dict[str, list[float]]]
"""By class, the lowest and the highest `length_m` and `beam_m`. A limit that is missing is not checked."""


@dataclass(frozen=True)
class Recipe:
    """A classifier's `input` entry in its model file. Lengths are in metres."""

    source: str = "scans"
    """`scans`, or `series` for a model of ready-made series."""
    gap: float = 0.8
    isolation: float = 0.08
    degree: int = 3
    tolerance: float = 0.009
    size: int = 224
    scaling: str = "metric"
    detail: bool = False
    """Slope and roughness fields instead of pseudo-colour."""
    raw: bool = False
    """The scaled series itself instead of any field, for the 1-D baseline."""
    with_series: bool = False
    """A fourth channel, which starts with `SERIES_LENGTH` values of the scaled series."""
    sizes: Sizes | None = None
    """A boat outside a class's sizes does not get that class."""

    def profile(self, boat: np.ndarray) -> np.ndarray:
        contour = along_chord(drop_isolated_points(boat, self.isolation))
        return stitch_polynomials(fit_polynomials(split_segments(contour, self.degree, self.tolerance), self.degree))

    def series(self, profiles: Sequence[np.ndarray]) -> np.ndarray:
        return join_views(profiles, keep_size=self.scaling == "metric")

    def image(self, series: np.ndarray) -> np.ndarray:
        """float32 (3, size, size); (4, size, size) `with_series`; or (1, 1, size) if `raw`."""
        if self.raw:
            return self._scaled(series, self.size)[None, None]
        field = gasf(series, self.size, self.scaling)
        image = with_detail_fields(field, series) if self.detail else pseudo_colour(field)
        return self.add_series(image, series) if self.with_series else image

    def add_series(self, image: np.ndarray, series: np.ndarray) -> np.ndarray:
        """One array holds both, so that every runtime and export still has one input."""
        return np.concatenate([image, np.resize(self._scaled(series, SERIES_LENGTH), image[:1].shape)])

    def _scaled(self, series: np.ndarray, length: int) -> np.ndarray:
        check_series(series)
        return (2 * scale_series(resample(series, length), self.scaling) - 1).astype(np.float32)
