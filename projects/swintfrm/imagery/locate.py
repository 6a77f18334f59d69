"""From pixels to longitude and latitude."""

import numpy as np
from pyproj import Geod, Transformer
from rasterio import Affine
from rasterio.crs import CRS

from swintfrm.imagery.windows import Locator

EARTH = Geod(ellps="WGS84")
_MOST_CONTROL_POINTS = 1000


def to_lon_lat(crs: CRS | str) -> Locator:
    transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)

    def convert(points: np.ndarray) -> np.ndarray:
        lon, lat = transformer.transform(*points.T.tolist())
        return np.stack([(np.array(lon) + 180) % 360 - 180, lat], 1)

    return convert


def affine_locator(transform: Affine, crs: CRS) -> Locator:
    convert, matrix = to_lon_lat(crs), np.reshape(transform, (3, 3))[:2]
    return lambda points: convert(points @ matrix[:, :2].T + matrix[:, 2])


def control_point_locator(pixels: np.ndarray, lon_lat: np.ndarray) -> Locator:
    """A thin-plate spline through the points, on the unit sphere so that the antimeridian is no edge."""
    from scipy.interpolate import RBFInterpolator  # slow to import

    kept = np.unique(pixels, axis=0, return_index=True)[1][:: -(-len(pixels) // _MOST_CONTROL_POINTS)]
    lon, lat = np.radians(lon_lat[kept]).T
    on_sphere = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], 1)
    spline = RBFInterpolator(pixels[kept] / 1000, on_sphere)

    def locate(points: np.ndarray) -> np.ndarray:
        x, y, z = spline(points / 1000).T
        return np.degrees(np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], 1))

    return locate


def ground_steps(locate: Locator, point: np.ndarray) -> np.ndarray:
    """(2, 2) metres east and north that one pixel to the right (row 0) and one down (row 1) cover."""
    here, *beside = locate(point + np.array([[0, 0], [1, 0], [0, 1]]))
    azimuths, _, metres = np.array([EARTH.inv(*here, *there) for there in beside]).T
    return metres[:, None] * np.stack([np.sin(np.radians(azimuths)), np.cos(np.radians(azimuths))], 1)
