"""Writes findings as a table, as a map layer or as a report, by the file's extension."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmship.errors import UserError
from mmship.files import replacing
from mmship.tables import write_table
from swintfrm.findings import PIXEL_COLUMNS, Findings, Location

MAP_SUFFIXES = (".geojson", ".gpkg")
SUFFIXES = (".csv", ".json", *MAP_SUFFIXES, ".html")
_TEXT_COLUMNS = ("image", "label", "time")


def _write_geojson(rows: list[dict[str, Any]], path: Path) -> None:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row["lon"], row["lat"]]},
            "properties": row,
        }
        for row in rows
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False), "utf-8")


def _write_geopackage(rows: list[dict[str, Any]], path: Path) -> None:
    import pyogrio
    import shapely

    columns = [*PIXEL_COLUMNS, *Location._fields]
    fields = {
        name: np.array([row[name] for row in rows], object if name in _TEXT_COLUMNS else float) for name in columns
    }
    points = shapely.to_wkb(shapely.points(fields["lon"], fields["lat"]))
    try:
        pyogrio.raw.write(
            path,
            points,
            list(fields.values()),
            columns,
            layer="ships",
            geometry_type="Point",
            crs="EPSG:4326",
        )
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise UserError(f"{path.parent}: cannot write the GeoPackage: {error}") from error


def write_findings(path: Path | None, findings: Sequence[Findings], classes: Sequence[str]) -> None:
    """CSV on standard output if there is no `path`. Inputs without a position leave its columns empty."""
    suffix = path.suffix.lower() if path else ".csv"
    rows = [row for found in findings for row in found.rows(classes)]
    if path and suffix == ".html":
        from swintfrm.report import write_report

        write_report(path, findings, classes)
    elif path and suffix in MAP_SUFFIXES:
        with replacing(path) as scratch:
            (_write_geojson if suffix == ".geojson" else _write_geopackage)(rows, scratch)
    else:
        located = any(found.locations is not None for found in findings)
        columns = [*PIXEL_COLUMNS, *(Location._fields if located else ())]
        write_table(path, columns, ([row.get(name) for name in columns] for row in rows))
