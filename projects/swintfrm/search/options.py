"""What a user may change about how scenes are read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SceneOptions:
    values: str | None = None
    """`amplitude`, `intensity` or `db`; by default worked out from the scene."""
    land: str = "osm"
    """`osm` for the built-in coastline, `none`, or a file of land polygons."""
    land_margin: float = 30.0
    """Metres by which a ship's centre may lie inside the coastline."""
    skip_empty_sea: bool = True
    land_layer: str | None = None
    """The layer of the `land` file. By default its only one, or the one that is named like land."""
