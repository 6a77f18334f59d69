"""Land polygons for a scene: OpenStreetMap's coastline from roaring-landmask, or the user's."""

import contextlib
import re
import threading
from itertools import product
from pathlib import Path

import numpy as np
import shapely
from pyproj import Transformer
from shapely.affinity import translate

from mmship.errors import UserError
from mmship.files import cache_folder, replacing
from swintfrm.imagery.locate import ground_steps
from swintfrm.imagery.windows import Locator, Window

_CELL = 5  # degrees
_BINARY_FORMATS = (b"\0\0\x27\x0a", b"SQLite")  # how a Shapefile and a GeoPackage begin
_LAND_WORDS = {"land", "landmask", "coast", "coastline", "shoreline"}
_RING = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(8) * np.pi / 4])


def _coastline(west: float, south: float, east: float, north: float) -> list[shapely.Geometry]:
    """Land in the cells under these bounds. Cells are cached: unpacking the world takes seconds."""
    world, pieces = None, []
    columns, rows = (range(int(low // _CELL), int(high // _CELL) + 1) for low, high in ((west, east), (south, north)))
    for column, row in product(columns, rows):
        lon, lat = (column * _CELL + 180) % 360 - 180, row * _CELL
        path = cache_folder() / "land" / f"osm_{lon}_{lat}.wkb"
        if path.is_file():
            pieces.append(shapely.from_wkb(path.read_bytes()))
            continue
        if world is None:
            from roaring_landmask import LandmaskProvider, Shapes

            world = shapely.from_wkb(Shapes.wkb(LandmaskProvider.Osm))
        pieces.append(shapely.clip_by_rect(world, lon, lat, lon + _CELL, lat + _CELL))
        with contextlib.suppress(OSError), replacing(path) as scratch:  # without a cache it is only slower
            scratch.write_bytes(pieces[-1].wkb)
    return pieces


def _land_layer(path: Path, names: list[str], chosen: str | None) -> str:
    """Another layer, such as an area of interest, would hide the very ships that the user wants."""
    if chosen in names or (not chosen and len(names) == 1):
        return chosen or names[0]
    likely = [name for name in names if _LAND_WORDS.intersection(re.findall("[a-z]+", name.lower()))]
    if chosen or len(likely) != 1:
        raise UserError(f"{path}: has the layers {', '.join(names)}; name the land's with --land-layer")
    return likely[0]


def _user_polygons(path: Path, layer: str | None) -> list[shapely.Geometry]:
    import pyogrio

    # GDAL picks its driver by content, and a VRT under any name could reach other files or the network.
    with path.open("rb") as file:
        driver = "" if file.read(8).startswith(_BINARY_FORMATS) else "GeoJSON:"
    try:
        source = f"{driver}{path.resolve()}"
        layer = _land_layer(path, pyogrio.list_layers(source)[:, 0].tolist(), layer)
        meta, _, geometries, _ = pyogrio.raw.read(source, layer=layer, columns=[])
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise UserError(f"{path}: not a readable GeoJSON, GeoPackage or Shapefile") from error
    polygons = [shape for shape in shapely.from_wkb(geometries) if shape is not None and shape.area]
    if not polygons or not meta["crs"]:
        raise UserError(f"{path}: needs polygons and their coordinate system")
    transformer = Transformer.from_crs(meta["crs"], "EPSG:4326", always_xy=True)
    return list(shapely.transform(polygons, transformer.transform, interleaved=False))


class Land:
    """Answers questions about land in a scene's own pixels."""

    def __init__(self, source: str, locate: Locator, width: int, height: int, layer: str | None = None) -> None:
        self._locate = locate
        self.includes_lakes = source == "osm"
        self._centre_lon = locate(np.array([[width / 2, height / 2]]))[0, 0]
        west, south, east, north = self._footprint(Window(0, 0, width, height)).buffer(0.02).bounds
        polygons = _coastline(west, south, east, north) if source == "osm" else _user_polygons(Path(source), layer)
        # Longitudes run on past 180 here, so each polygon is also tried a turn to either side.
        nearby = [
            shapely.make_valid(shapely.clip_by_rect(translate(polygon, turn), west, south, east, north))
            for polygon, turn in product(polygons, (-360, 0, 360))
            if polygon.bounds[0] + turn < east and polygon.bounds[2] + turn > west
        ]
        self._land = shapely.union_all([part for part in shapely.get_parts(nearby) if part.area])
        self._lock = threading.Lock()  # a prepared geometry builds its index on first use
        shapely.prepare(self._land)

    def _lon_lat(self, pixels: np.ndarray) -> np.ndarray:
        lon, lat = self._locate(pixels).T
        return np.stack([(lon - self._centre_lon + 180) % 360 - 180 + self._centre_lon, lat], 1)

    def _footprint(self, window: Window) -> shapely.Geometry:
        outline = shapely.box(*window).segmentize(max(window.size) / 8)
        # Without its closing point, which rounding could put beside the first.
        return shapely.Polygon(self._lon_lat(shapely.get_coordinates(outline)[:-1]))

    def covers(self, window: Window) -> bool:
        with self._lock:
            return not self._land.is_empty and self._land.contains(self._footprint(window))

    def at(self, pixels: np.ndarray) -> np.ndarray:
        """Whether each of (points, 2) is on land."""
        if self._land.is_empty:
            return np.zeros(len(pixels), bool)
        with self._lock:
            return shapely.contains_xy(self._land, *self._lon_lat(pixels).T)

    def is_inland(self, pixel: np.ndarray, margin: float) -> bool:
        """Whether no water lies within `margin` metres. A ship at berth is often just over the coastline."""
        if not self.at(pixel[None])[0]:
            return False
        return bool(self.at(pixel + margin * _RING @ np.linalg.inv(ground_steps(self._locate, pixel))).all())
