"""Reads YOLO's text: a class index, then a box, a rotated box or a polygon, as fractions of the image."""

from collections.abc import Mapping
from pathlib import Path

from mmship.errors import UserError
from swintfrm.data.labels import ImageLabels, Label, finite_numbers, points_of, text_rows

_LARGEST_FRACTION = 1.5  # a shape may reach a little past the image, but more than this is in pixels
_EXPECTED = "expected 'class x y width height' or 'class x1 y1 x2 y2 x3 y3 ...', as fractions of the image"


def read_yolo(path: Path, width: int, height: int, names: Mapping[int, str]) -> ImageLabels:
    labels: list[Label] = []
    for where, fields in text_rows(path):
        if not labels and fields[0].lower().startswith(("class", "label")):  # a title line
            continue
        index, *values = finite_numbers(fields, where)
        is_polygon = len(values) >= 6 and len(values) % 2 == 0
        if not (len(values) == 4 or is_polygon) or max(values) > _LARGEST_FRACTION or not index.is_integer():
            raise UserError(f"{where}: {_EXPECTED}")
        name = names.get(int(index), f"{index:g}")
        if is_polygon:
            labels.append(Label.around(name, [(x * width, y * height) for x, y in points_of(values, where)]))
        else:
            x, y, w, h = values
            box = ((x - w / 2) * width, (y - h / 2) * height, (x + w / 2) * width, (y + h / 2) * height)
            labels.append(Label(name, box))
    return ImageLabels(labels)
