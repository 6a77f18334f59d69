"""Writes the layer `ships` into a GeoPackage, and keeps the file's other layers."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from mmship.errors import UserError
from mmship.files import replacing
from swintfrm.results.findings import PIXEL_COLUMNS, Location

LAYER = "ships"
_COLUMNS = [*PIXEL_COLUMNS, *Location._fields]
_TEXT_COLUMNS = ("image", "label", "time")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def check_geopackage(path: Path) -> None:
    """Refuse a file that is not a GeoPackage, or whose layer `ships` is the user's own."""
    if not _has_content(path):
        return
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("SELECT table_name FROM gpkg_contents")
            columns = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [LAYER])]
    except sqlite3.Error as error:
        raise UserError(f"{path}: exists, and cannot be read as a GeoPackage ({error})") from error
    if columns and columns != ["fid", "geom", *_COLUMNS]:
        raise UserError(
            f"{path}: its layer {LAYER} has other columns than mmship writes, and would be lost. "
            "Rename that layer, or give another --out"
        )


def _copy_database(source: Path, target: Path) -> None:
    """In one transaction, and with the edits that a program such as QGIS still holds in a -wal file."""

    def stop_if_locked(status: int, remaining: int, total: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):  # `backup` would wait for ever
            raise sqlite3.OperationalError("another program has locked it")

    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new, progress=stop_if_locked)


def _write_layer(rows: list[dict[str, Any]], path: Path) -> None:
    import pyogrio  # slow to import
    import shapely

    fields = {
        name: np.array([row[name] for row in rows], object if name in _TEXT_COLUMNS else float) for name in _COLUMNS
    }
    points = shapely.to_wkb(shapely.points(fields["lon"], fields["lat"]))
    try:
        pyogrio.raw.write(
            path, points, list(fields.values()), _COLUMNS, layer=LAYER, geometry_type="Point", crs="EPSG:4326"
        )
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise sqlite3.OperationalError(error) from error


def _tables(path: Path) -> set[str]:
    with closing(sqlite3.connect(path)) as database:
        return {name for (name,) in database.execute("SELECT table_name FROM gpkg_contents")}


def write_geopackage(rows: list[dict[str, Any]], path: Path) -> None:
    """The layer is written into a copy, so a crash leaves the file as it was."""
    check_geopackage(path)
    try:
        if not _has_content(path):
            with replacing(path) as scratch:
                _write_layer(rows, scratch)
            return
        with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
            copy = Path(folder, path.name)
            _copy_database(path, copy)
            _write_layer(rows, copy)
            # pyogrio starts a new file when it cannot open one as vector data, as with one that holds only rasters.
            if lost := _tables(path) - _tables(copy):
                raise UserError(f"{path}: cannot add a layer and keep {min(lost)}; give another --out")
            _copy_database(copy, path)
    except sqlite3.Error as error:
        raise UserError(f"{path}: cannot write the GeoPackage: {error}") from error
