"""All the steps in order, with the settings that a model was trained with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from empvit.contours.clean import drop_isolated_points
from empvit.contours.colour import pseudo_colour, with_detail_fields
from empvit.contours.fit import along_chord, fit_polynomials, split_segments
from empvit.contours.gasf import check_series, gasf, resample, scale_series
from empvit.contours.stitch import join_views, stitch_polynomials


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

    def profile(self, boat: np.ndarray) -> np.ndarray:
        contour = along_chord(drop_isolated_points(boat, self.isolation))
        return stitch_polynomials(fit_polynomials(split_segments(contour, self.degree, self.tolerance), self.degree))

    def series(self, profiles: Sequence[np.ndarray]) -> np.ndarray:
        return join_views(profiles, keep_size=self.scaling == "metric")

    def image(self, series: np.ndarray) -> np.ndarray:
        """float32 (3, size, size), or (1, 1, size) if `raw`."""
        if self.raw:
            check_series(series)
            return (2 * scale_series(resample(series, self.size), self.scaling) - 1).astype(np.float32)[None, None]
        field = gasf(series, self.size, self.scaling)
        return with_detail_fields(field, series) if self.detail else pseudo_colour(field)
