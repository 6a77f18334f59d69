"""Reads VOC and YOLO label files as boxes in 0-based pixels."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from mmship.errors import UserError

MAX_LABEL_FILE_BYTES = 16_000_000


class Label(NamedTuple):
    name: str
    """A class name in lower case; for YOLO, its index."""
    box: tuple[float, ...]
    """x1, y1, x2, y2"""

    @property
    def has_area(self) -> bool:
        return self.box[2] > self.box[0] and self.box[3] > self.box[1]


def label_file_content(path: Path, limit: int = MAX_LABEL_FILE_BYTES) -> bytes:
    if path.stat().st_size > limit:
        raise UserError(f"{path}: larger than the limit of {limit // 10**6} MB for such a label file")
    return path.read_bytes()


def finite_numbers(values: Iterable[Any], where: str) -> list[float]:
    try:
        numbers = [float(str(value).replace(",", ".")) for value in values]
    except ValueError as error:
        raise UserError(f"{where}: a coordinate is missing or not a number ({error})") from error
    if not all(map(math.isfinite, numbers)):
        raise UserError(f"{where}: a coordinate is not finite")
    return numbers


def _objects(path: Path) -> list[Element]:
    try:
        root = ElementTree.fromstring(label_file_content(path))
    except (ParseError, DefusedXmlException, LookupError) as error:
        raise UserError(f"{path}: not a readable VOC file: {error}") from error
    for element in root.iter():
        element.tag = element.tag.lower()
    return root.findall("object")


def read_voc(path: Path, origin: int) -> list[Label]:
    """`origin` is the number of the first pixel. Objects marked difficult count like any other."""
    labels = []
    for found in _objects(path):
        corners = finite_numbers(
            (found.findtext(f"bndbox/{tag}") for tag in ("xmin", "ymin", "xmax", "ymax")), str(path)
        )
        labels.append(Label(found.findtext("name", "").strip().lower(), tuple(at - origin for at in corners)))
    return labels


def read_rotated_corners(path: Path) -> np.ndarray:
    """(ships, 4, 2) corners from one of SSDD's rotated-box files."""
    tags = [f"rotated_bndbox/{axis}{corner}" for corner in "1234" for axis in "xy"]
    return np.reshape([finite_numbers(map(found.findtext, tags), str(path)) for found in _objects(path)], (-1, 4, 2))


def read_yolo(path: Path, width: int, height: int) -> list[Label]:
    """Lines of class index, centre and size, the last four as fractions of the image."""
    labels = []
    for number, line in enumerate(label_file_content(path).decode("utf-8-sig", "replace").splitlines(), 1):
        if fields := re.findall(r"[^\s;]+" if " " in line.strip() and ", " not in line else r"[^\s,;]+", line):
            values = finite_numbers(fields, f"{path}, line {number}")
            if len(values) != 5 or max(values[1:]) > 1.5:
                raise UserError(f"{path}, line {number}: expected 'class x y width height', as fractions of the image")
            index, x, y, w, h = values
            box = ((x - w / 2) * width, (y - h / 2) * height, (x + w / 2) * width, (y + h / 2) * height)
            labels.append(Label(f"{index:g}", box))
    return labels
