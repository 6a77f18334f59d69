"""Writes findings as a table, as a map layer or as a report, by the file's extension."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmship.errors import UserError
from mmship.files import replacing
from mmship.tables import write_table
from swintfrm.results.findings import PIXEL_COLUMNS, Findings, Location
from swintfrm.results.geopackage import check_geopackage, write_geopackage

MAP_SUFFIXES = (".geojson", ".gpkg")
SUFFIXES = (".csv", ".json", *MAP_SUFFIXES, ".html")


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


def check_output(path: Path) -> None:
    """Raise now what `write_findings` would raise after all the work."""
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"{path}: the output's name must end in one of {', '.join(SUFFIXES)}")
    if path.suffix.lower() == ".gpkg":
        check_geopackage(path)


def write_findings(path: Path | None, findings: Sequence[Findings], classes: Sequence[str]) -> None:
    """CSV on standard output if there is no `path`. Inputs without a position leave its columns empty."""
    suffix = path.suffix.lower() if path else ".csv"
    rows = [row for found in findings for row in found.rows(classes)]
    if path and suffix == ".html":
        from swintfrm.results.report import write_report

        write_report(path, findings, classes)
    elif path and suffix == ".gpkg":
        write_geopackage(rows, path)
    elif path and suffix == ".geojson":
        with replacing(path) as scratch:
            _write_geojson(rows, scratch)
    else:
        located = any(found.locations is not None for found in findings)
        columns = [*PIXEL_COLUMNS, *(Location._fields if located else ())]
        write_table(path, columns, ([row.get(name) for name in columns] for row in rows))
