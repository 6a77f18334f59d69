"""Reads the JSON that LabelMe and X-AnyLabeling write for each image."""

import math
from pathlib import Path
from typing import Any

from swintfrm.data.formats.documents import json_document
from swintfrm.data.labels import (
    MAX_SET_FILE_BYTES,
    ImageLabels,
    Label,
    class_name,
    finite_numbers,
    opening_of,
    points_of,
    stated_size,
)


def is_labelme(path: Path) -> bool:
    opening = opening_of(path)
    return b'"shapes"' in opening or b'"imageData"' in opening


def _label(shape: dict[str, Any], where: str) -> Label:
    name, kind = class_name(shape["label"]), shape.get("shape_type")
    points = points_of(finite_numbers((value for point in shape["points"] for value in point), where), where)
    if kind == "circle":
        (x, y), edge = points
        radius = math.dist((x, y), edge)
        return Label(name, (x - radius, y - radius, x + radius, y + radius))
    if kind in ("point", "line"):  # they have no area, so they are left out with a message
        return Label.around(name, [])
    return Label.around(name, points)


def read_labelme(path: Path) -> ImageLabels:
    """Polygons of one class and one group are pieces of one ship."""
    ships: dict[object, Label] = {}
    with json_document(path, "LabelMe", MAX_SET_FILE_BYTES) as document:  # it may hold the image too
        for number, shape in enumerate(document["shapes"]):
            label = _label(shape, str(path))
            is_piece = shape.get("shape_type") == "polygon" and shape.get("group_id") is not None
            ship = (label.name, shape["group_id"]) if is_piece else number
            ships[ship] = Label.around(label.name, [*ships[ship].outline, *label.outline]) if ship in ships else label
        return ImageLabels(list(ships.values()), stated_size(document.get("imageWidth"), document.get("imageHeight")))
