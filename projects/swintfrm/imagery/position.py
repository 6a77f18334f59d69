"""Where an image lies on Earth, from its own tags or its side files."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio
from pyproj import Transformer
from rasterio import Affine
from rasterio.crs import CRS
from rasterio.errors import CRSError

from swintfrm.imagery.locate import affine_locator, control_point_locator, ground_steps, to_lon_lat
from swintfrm.imagery.side_files import read_side_files
from swintfrm.imagery.windows import Locator

_PIXEL_METRES = (0.02, 2000)
_LIKELY_METRES = (3, 200)  # a pixel size without a unit is taken as metres only in this range
_LIKELY_DEGREES = 0.005


class Position(NamedTuple):
    """The fields of a `Raster` with these names."""

    locate: Locator | None = None
    spacing: tuple[float, float] | None = None
    note: str = ""


def _is_on_earth(crs: CRS) -> bool:
    return bool(crs.is_geographic or crs.is_projected)


def _outline(width: int, height: int) -> np.ndarray:
    """The corners, the middles of the sides and the centre."""
    return np.array([(x, y) for x in (0, width / 2, width) for y in (0, height / 2, height)])


def _check_coordinates(crs: CRS, points: np.ndarray) -> None:
    """Raises ValueError for coordinates outside the system's reach. PROJ would wrap some of them around the globe."""
    x, y = points.T
    if crs.is_geographic:
        is_inside = (np.abs(x) < 540) & (np.abs(y) <= 90.01)
    else:
        transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
        _, y_again = transformer.transform(*transformer.transform(x, y), direction="INVERSE")
        is_inside = np.abs(y_again - y) < 10_000
    if not is_inside.all():
        x, y = points[~is_inside][0]
        raise ValueError(f"({x:.10g}, {y:.10g}) is no place on Earth in its coordinate system")


def check_pixel_size(locate: Locator, width: int, height: int) -> None:
    """Raises ValueError, since such a size comes from coordinates in the wrong unit."""
    steps = ground_steps(locate, np.array([width, height]) / 2)
    for metres in (*np.hypot(*steps.T), abs(np.linalg.det(steps)) ** 0.5) if np.isfinite(steps).all() else [0]:
        if not _PIXEL_METRES[0] <= metres <= _PIXEL_METRES[1]:
            raise ValueError(f"its pixels would be {metres:.3g} m wide, and must be 2 cm to 2 km")


def _pixel_size(transform: Affine) -> tuple[float, float]:
    return float(np.hypot(transform.a, transform.d)), float(np.hypot(transform.b, transform.e))


def _unplaced(transform: Affine, reason: str) -> Position:
    size = _pixel_size(transform)
    is_metres = _LIKELY_METRES[0] <= min(size) and max(size) <= _LIKELY_METRES[1]
    return Position(None, size if is_metres else None, f"no positions, because {reason}")


def _from_transform(transform: Affine, crs: CRS, width: int, height: int) -> Position:
    if not _is_on_earth(crs):
        return _unplaced(transform, "its coordinate system is a local one")
    _check_coordinates(crs, np.stack(transform * _outline(width, height).T, 1))
    return Position(affine_locator(transform, crs))


def _from_control_points(dataset: rasterio.DatasetReader) -> Position:
    control_points, crs = dataset.gcps
    if not _is_on_earth(crs):
        return Position(note="no positions, because its coordinate system is a local one")
    points = np.array([(point.col, point.row, point.x, point.y) for point in control_points])
    _check_coordinates(crs, points[:, 2:])
    return Position(control_point_locator(points[:, :2], to_lon_lat(crs)(points[:, 2:])))


def find_position(path: Path, width: int, height: int, dataset: rasterio.DatasetReader | None = None) -> Position:
    """`dataset` is the open TIFF, whose own tags come first. Raises ValueError for an impossible position."""
    crs = dataset.crs if dataset else None
    transform = dataset.transform if dataset and not dataset.transform.is_identity else None
    if crs and transform:
        return _from_transform(transform, crs, width, height)
    if dataset and dataset.gcps[1]:
        return _from_control_points(dataset)
    beside = read_side_files(path)
    if beside.problem:
        return Position(note=f"no positions, because {beside.problem}")
    if beside.crs and not crs:
        try:
            with rasterio.Env():  # keeps GDAL's own message off standard error
                crs = CRS.from_string(beside.crs) if beside.crs.startswith("EPSG:") else CRS.from_wkt(beside.crs)
        except CRSError:
            return Position(note="no positions, because the coordinate system in its .prj or .aux.xml is unknown")
    if beside.transform and not transform:
        transform = Affine.from_gdal(*beside.transform)
    if crs and transform:
        return _from_transform(transform, crs, width, height)
    if not transform:
        return Position()
    if not beside.transform:
        return Position(note="no positions, because it has no coordinate system")
    if max(_pixel_size(transform)) < _LIKELY_DEGREES and abs(transform.c) <= 360 and abs(transform.f) <= 90:
        position = _from_transform(transform, CRS.from_epsg(4326), width, height)
        return position._replace(note=f"took the numbers in {beside.source} as WGS 84 degrees")
    return _unplaced(
        transform, f"the world file {beside.source} lacks a coordinate system (CRS); put it in {path.stem}.prj"
    )
