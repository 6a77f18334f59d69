"""What every label format is read into, and the steps that the readers share."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from mmship.errors import UserError

MAX_LABEL_FILE_BYTES = 16_000_000
MAX_SET_FILE_BYTES = 1_000_000_000
"""Of a file that labels a whole set."""

type Point = tuple[float, float]


class Label(NamedTuple):
    name: str
    """A class name in lower case, or a YOLO index that nothing names."""
    box: tuple[float, ...]
    """x1, y1, x2, y2"""
    outline: Sequence[Point] = ()
    """The rotated box or polygon, if the label is one."""

    @classmethod
    def around(cls, name: str, outline: Sequence[Point]) -> Label:
        if not outline:
            return cls(name, (0, 0, 0, 0))
        xs, ys = zip(*outline, strict=True)
        return cls(name, (min(xs), min(ys), max(xs), max(ys)), outline)

    @property
    def has_area(self) -> bool:
        return self.box[2] > self.box[0] and self.box[3] > self.box[1]

    @property
    def shows_heading(self) -> bool:
        """Whether the outline says more than the box. AIR-SARShip's rings, for one, are only upright boxes."""
        return len({x for x, _ in self.outline}) > 2 or len({y for _, y in self.outline}) > 2

    def corners(self) -> Sequence[Point]:
        """Of the smallest rotated box around the ship, in order."""
        if not self.shows_heading:
            left, top, right, bottom = self.box
            return [(left, top), (right, top), (right, bottom), (left, bottom)]
        if len(self.outline) == 4:
            return self.outline
        return cv2.boxPoints(cv2.minAreaRect(np.array(self.outline, np.float32))).tolist()


class ImageLabels(NamedTuple):
    labels: list[Label]
    size: tuple[float, float] | None = None
    """The width and height that the labelling tool saw, if the file says."""


def class_name(text: str | None) -> str:
    return (text or "").strip().lower()


def stated_size(width: object, height: object) -> tuple[float, float] | None:
    """Many files have none, or a blank one, and are sound otherwise."""
    try:
        return float(str(width)), float(str(height))
    except ValueError:
        return None


def points_of(numbers: Sequence[float], where: str) -> list[Point]:
    """From x1, y1, x2, y2 and so on."""
    if len(numbers) % 2:
        raise UserError(f"{where}: a point lacks one of its two coordinates")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def rotated_box(x: float, y: float, width: float, height: float, radians: float) -> list[Point]:
    """The corners of a box that is turned clockwise on the screen, about its centre (x, y)."""
    cos, sin = math.cos(radians), math.sin(radians)
    offsets = [(across * width / 2, down * height / 2) for across, down in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return [(x + dx * cos - dy * sin, y + dx * sin + dy * cos) for dx, dy in offsets]


def turned_label(name: str, box: Sequence[float], degrees: float) -> Label:
    """CVAT's way, in all its formats: the box as it was before it was turned, and the angle."""
    left, top, right, bottom = box
    if not degrees:
        return Label(name, tuple(box))
    centre = (left + right) / 2, (top + bottom) / 2
    return Label.around(name, rotated_box(*centre, right - left, bottom - top, math.radians(degrees)))


def label_file_content(path: Path, limit: int = MAX_LABEL_FILE_BYTES) -> bytes:
    if path.stat().st_size > limit:
        raise UserError(f"{path}: larger than the limit of {limit // 10**6} MB for such a label file")
    return path.read_bytes()


def opening_of(path: Path) -> bytes:
    """Enough of a file to tell its format."""
    with path.open("rb") as file:
        return file.read(1 << 16)


def text_lines(path: Path) -> list[str]:
    return [line.strip() for line in label_file_content(path).decode("utf-8-sig", "replace").splitlines()]


def text_rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each line's place, for messages, and its fields. Blank lines and comments are skipped."""
    for number, line in enumerate(text_lines(path), 1):
        has_decimal_commas = re.search(r"[\s;]", line) and not re.search(r",\s", line)
        fields = re.findall(r"[^\s;]+" if has_decimal_commas else r"[^\s,;]+", line)
        if fields and not line.startswith("#"):
            yield f"{path}, line {number}", fields


def finite_numbers(values: Iterable[Any], where: str) -> list[float]:
    try:
        numbers = [float(str(value).replace(",", ".")) for value in values]
    except ValueError as error:
        raise UserError(f"{where}: a coordinate is missing or not a number ({error})") from error
    if not all(map(math.isfinite, numbers)):
        raise UserError(f"{where}: a coordinate is not finite")
    return numbers
