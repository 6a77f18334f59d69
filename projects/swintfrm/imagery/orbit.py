"""Where a ship at a pixel of a GRD product is, from the orbit and the timing (range-Doppler).

A radar measures the distance to a point, not its direction. So a pixel's place depends on its height, by about 1.4 m
for each metre. A product's own grid lies on the terrain, and interpolating it would carry the hills out to sea.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.polynomial import polyder, polyfit, polyval
from pyproj import Transformer
from scipy.interpolate import BSpline, make_interp_spline

from swintfrm.imagery.geoid import sea_height

_TO_LON_LAT_HEIGHT = Transformer.from_crs("EPSG:4978", "EPSG:4979", always_xy=True)
_EARTH_RADIUS = 6_371_000.0  # only for a first guess


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@dataclass(frozen=True)
class RadarGeometry:
    """Times are seconds from the first line."""

    line_seconds: float
    pixel_metres: float
    orbit_times: np.ndarray
    orbit_positions: np.ndarray
    """(times, 3) metres from the Earth's centre, in axes that turn with it."""
    range_times: np.ndarray
    range_polynomials: np.ndarray
    """(times, terms) from ground range to slant range. Lines between two of them use a blend."""
    terrain: np.ndarray
    """(points, 3) pixel, line and height above the ellipsoid of the product's grid."""

    @cached_property
    def _path(self) -> np.ndarray:
        """(terms, 3) polynomials in time. A product lasts a few minutes, over which the orbit is a smooth arc."""
        return polyfit(self.orbit_times, self.orbit_positions, min(len(self.orbit_times) - 1, 6))

    @cached_property
    def _range_polynomial_at(self) -> BSpline:
        return make_interp_spline(self.range_times, self.range_polynomials, k=1)

    def locate_inland(self, points: np.ndarray) -> np.ndarray:
        """A `Locator` for points on a lake or a river, which lies no higher than the terrain around it."""
        distances = np.linalg.norm(points[:, None] - self.terrain[:, :2], axis=2)
        lowest = self.terrain[distances.argsort(1)[:, :4], 2].min(1)
        return self.locate(points, np.where(abs(lowest) < 1, np.nan, lowest))  # the grid has 0 over the sea

    def locate(self, points: np.ndarray, heights: np.ndarray | float = np.nan) -> np.ndarray:
        """A `Locator` for points at sea level, or at any `heights`. The radar looks right, square to its path."""
        pixels, lines = (points - 0.5).T  # the annotation counts pixel centres
        times = lines * self.line_seconds
        distance = polyval(pixels * self.pixel_metres, self._range_polynomial_at(times).T, tensor=False)[:, None]
        satellite = polyval(times, self._path).T
        forward = _unit(polyval(times, polyder(self._path)).T)
        right = _unit(np.cross(forward, satellite))
        down = np.cross(forward, right)

        # The angle from straight down: by the law of cosines on a sphere, and then by Newton's method.
        reach = np.linalg.norm(satellite, axis=1, keepdims=True)
        angle = np.arccos((reach**2 + distance**2 - _EARTH_RADIUS**2) / (2 * reach * distance))
        for _ in range(4):
            place = satellite + distance * (np.cos(angle) * down + np.sin(angle) * right)
            lon, lat, height = np.array(_TO_LON_LAT_HEIGHT.transform(*place.T.tolist()))
            climb = reach * distance * np.sin(angle) / _EARTH_RADIUS  # metres up for each radian
            wanted = np.where(np.isnan(heights), sea_height(lon, lat), heights)
            angle += (wanted - height)[:, None] / climb
        return np.stack([lon, lat], 1)
