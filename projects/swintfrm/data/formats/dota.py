"""Reads DOTA's text: four corners in pixels, a class name and perhaps a difficulty."""

import re
from pathlib import Path

from mmship.errors import UserError
from swintfrm.data.labels import ImageLabels, Label, class_name, finite_numbers, points_of, text_rows


def _is_header(fields: list[str]) -> bool:
    """Such as `imagesource:GF3` or `gsd:1`."""
    return bool(re.match(r"[A-Za-z ]+:", " ".join(fields)))


def is_dota(path: Path) -> bool:
    """YOLO's lines have only numbers."""
    for _, fields in text_rows(path):
        return _is_header(fields) or (len(fields) > 8 and fields[8][0].isalpha())
    return False


def read_dota(path: Path) -> ImageLabels:
    labels = []
    for where, fields in text_rows(path):
        if _is_header(fields):
            continue
        if len(fields) < 9:
            raise UserError(f"{where}: expected DOTA's 'x1 y1 x2 y2 x3 y3 x4 y4 class difficult'")
        words = fields[8:-1] if len(fields) > 9 and fields[-1].isdecimal() else fields[8:]
        labels.append(Label.around(class_name(" ".join(words)), points_of(finite_numbers(fields[:8], where), where)))
    return ImageLabels(labels)
