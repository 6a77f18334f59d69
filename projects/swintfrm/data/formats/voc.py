"""Reads Pascal VOC's XML, and the shapes that roLabelImg, CVAT, SSDD and AIR-SARShip add to it."""

import re
from pathlib import Path

from lxml.etree import _Element as Element

from mmship.errors import UserError
from swintfrm.data.formats.documents import xml_root
from swintfrm.data.labels import (
    ImageLabels,
    Label,
    Point,
    class_name,
    finite_numbers,
    opening_of,
    points_of,
    rotated_box,
    stated_size,
    turned_label,
)

_SIDES = ("xmin", "ymin", "xmax", "ymax")
_SSDD_HEADER = re.compile(
    rb"<filename>\d{6}\.jpg</filename>\s*<path>JPEGImages</path>"  # SSDD
    rb"|<path>VOCdevkit/VOC2012/JPEGImages/\d+_\d+_\d+\.xml</path>"  # LS-SSDD
)


def is_voc(path: Path) -> bool:
    return bool(re.search(rb"<annotation[\s>]", opening_of(path)))


def is_from_ssdd(path: Path) -> bool:
    """Whether it starts as the files of SSDD's authors do, wherever it has been copied to."""
    return bool(_SSDD_HEADER.search(opening_of(path)))


def _texts(element: Element) -> dict[str, str | None]:
    return {child.tag: child.text for child in element}


def _shape_outline(shape: Element, where: str) -> list[Point]:
    """The outline that a child of an object holds, if any."""
    texts = _texts(shape)
    if "x1" in texts:  # numbered corners: SSDD's rotated_bndbox, Roboflow's polygon
        numbers = sorted(int(tag[1:]) for tag in texts if tag[0] == "x" and tag[1:].isdecimal())
        tags = [f"{axis}{number}" for number in numbers for axis in "xy"]
        return points_of(finite_numbers(map(texts.get, tags), where), where)
    if "point" in texts:  # AIR-SARShip's points, SSDD's segm
        pairs = [re.findall(r"[^\s,;]+", point.text or "") for point in shape.iter("point")]
        if any(len(pair) != 2 for pair in pairs):
            raise UserError(f"{where}: expected each point as 'x, y'")
        return points_of(finite_numbers((value for pair in pairs for value in pair), where), where)
    if "cx" in texts:  # robndbox
        x, y, width, height, angle = finite_numbers(map(texts.get, ("cx", "cy", "w", "h", "angle")), where)
        if list(texts) == ["cx", "cy", "h", "w", "angle"]:  # RSDD-SAR, whose angle is that of the long side
            width, height = max(width, height), min(width, height)
        return rotated_box(x, y, width, height, angle)
    return []


def _rotation(attributes: Element | None, where: str) -> float:
    for attribute in [] if attributes is None else attributes:
        if attribute.findtext("name") == "rotation":
            return finite_numbers([attribute.findtext("value")], where)[0]
    return 0


def _label(found: Element, origin: int, where: str) -> Label:
    children = {child.tag: child for child in found}
    name = class_name(children["name"].text if "name" in children else found.findtext("possibleresult/name"))
    outline = [point for shape in found if len(shape) for point in _shape_outline(shape, where)]
    box = _texts(children["bndbox"]) if "bndbox" in children else {}
    if outline and "xmin" not in box:
        return Label.around(name, outline)
    if not box:
        raise UserError(f"{where}: an object has no bndbox, robndbox, polygon or points")
    sides = [side - origin for side in finite_numbers(map(box.get, _SIDES), where)]
    label = turned_label(name, sides, _rotation(children.get("attributes"), where))
    return label._replace(outline=label.outline or outline)


def read_voc(path: Path, origin: int) -> ImageLabels:
    """`origin` is the number of the first pixel in a bndbox. Objects marked difficult count like any other."""
    root = xml_root(path, "VOC")
    objects = list(root.iter("object"))
    if not objects and (not root.tag.startswith("annotation") or root.find("image") is not None):
        raise UserError(f"{path}: not a VOC file: its <{root.tag}> element is of another format")
    labels = [_label(found, origin, str(path)) for found in objects]
    return ImageLabels(labels, stated_size(root.findtext("size/width"), root.findtext("size/height")))
