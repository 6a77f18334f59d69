"""Reads CVAT's own XML for images, which labels a whole set."""

import re
from pathlib import Path

from lxml.etree import _Element as Element

from swintfrm.data.formats.documents import xml_root
from swintfrm.data.labels import (
    MAX_SET_FILE_BYTES,
    ImageLabels,
    Label,
    class_name,
    finite_numbers,
    opening_of,
    points_of,
    stated_size,
    turned_label,
)


def is_cvat(path: Path) -> bool:
    return bool(re.search(rb"<annotations>\s*<(version|meta|image)\b", opening_of(path)))


def _label(shape: Element, where: str) -> Label:
    def numbers(*names: str) -> list[float]:
        return finite_numbers(map(shape.get, names), where)

    name = class_name(shape.get("label"))
    if shape.tag == "polygon":
        values = re.findall(r"[^\s,;]+", shape.get("points", ""))
        return Label.around(name, points_of(finite_numbers(values, where), where))
    if shape.tag == "box":
        box = numbers("xtl", "ytl", "xbr", "ybr")
    elif shape.tag == "ellipse":
        x, y, x_radius, y_radius = numbers("cx", "cy", "rx", "ry")
        box = [x - x_radius, y - y_radius, x + x_radius, y + y_radius]
    elif shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        box = [left, top, left + width, top + height]
    else:  # points and lines have no area, so they are left out with a message
        return Label.around(name, [])
    return turned_label(name, box, numbers("rotation")[0] if shape.get("rotation") else 0)


def read_cvat(path: Path) -> dict[str, ImageLabels]:
    """Labels by each image's name."""
    return {
        image.get("name", ""): ImageLabels(
            [_label(shape, str(path)) for shape in image if shape.tag != "tag"],
            stated_size(image.get("width"), image.get("height")),
        )
        for image in xml_root(path, "CVAT", MAX_SET_FILE_BYTES).findall("image")
    }
