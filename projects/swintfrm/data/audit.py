"""`mmship check`: what a data set holds, and what is wrong with it."""

from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from mmship.errors import UserError
from mmship.progress import track
from swintfrm.data.labels import Label
from swintfrm.data.orientation import shown_size
from swintfrm.data.splits import Splits, pixel_digest
from swintfrm.imagery.reading import read_image

_SHEET_COLUMNS, _SHEET_ROWS, _THUMBNAIL = 6, 4, 256


class Audit:
    """`errors` would stop training. `notes` are dealt with, in the way that each one says."""

    def __init__(self, root: Path) -> None:
        self.splits = Splits(root)
        layout = self.layout = self.splits.layout
        self.errors: list[str] = []
        self.notes = self.splits.notes
        self.labels: dict[str, list[Label]] = {}
        copies = defaultdict(list)
        parts = [(split, key) for split, keys in self.splits.division.items() for key in keys]
        for split, key in track(parts, len(parts), "Checking"):
            try:
                copies[pixel_digest(layout.images[key])].append((split, key))
                self._read(key)
            except UserError as error:
                self.errors.append(str(error))
        if not self.errors and not any(label.has_area for found in self.labels.values() for label in found):
            self.errors.append(f"{layout.folder}: there are no boxes in its {len(parts)} images")
        for (home, original), *others in copies.values():
            self.notes += [
                f"{layout.images[key]}: is the same picture as {original} in {home}, and is left out of {split}"
                for split, key in others
                if split != home
            ]

    def _read(self, key: str) -> None:
        size = shown_size(self.layout.images[key])
        self.labels[key], file = self.layout.read_labels(key, *size), self.layout.labels.get(key)
        if file is None:
            self.notes.append(f"{self.layout.images[key]}: has no label file, so it counts as having no ship")
        for label in self.labels[key]:
            inside = np.clip(label.box, 0, size * 2)
            if not label.has_area:
                self.notes.append(f"{file}: a box has no width or height, and is left out")
            elif (inside[2:] <= inside[:2]).any():
                self.errors.append(f"{file}: a box lies outside the {size[0]} x {size[1]} image")
            elif np.abs(inside - label.box).max() > 1:
                self.notes.append(f"{file}: a box reaches outside the {size[0]} x {size[1]} image, and is clipped")

    def summary(self) -> list[str]:
        lines = [f"Data set in {self.layout.folder}"]
        for split, keys in reversed(self.splits.division.items()):
            counts = [len(self.labels[key]) for key in keys if key in self.labels]
            lines.append(f"{split}: {len(keys)} images ({counts.count(0)} empty), {sum(counts)} boxes")
        if labels := [label for found in self.labels.values() for label in found]:
            lines.append(
                "classes: " + ", ".join(f"{name} ({n})" for name, n in Counter(x.name for x in labels).items())
            )
            sides = np.percentile([np.subtract(x.box[2:], x.box[:2]) for x in labels], [0, 50, 100], axis=0)
            for name, (least, median, most) in zip(("width", "height"), sides.T, strict=True):
                lines.append(f"box {name}: {least:.0f} to {most:.0f} px, median {median:.0f}")
        return lines

    def contact_sheet(self) -> np.ndarray:
        """RGB thumbnails, with their boxes, from all through the set."""
        keys = list(self.labels)[:: -(-len(self.labels) // (_SHEET_COLUMNS * _SHEET_ROWS))]
        cell = _THUMBNAIL + 4
        sheet = np.full((-(-len(keys) // _SHEET_COLUMNS) * cell, _SHEET_COLUMNS * cell, 3), 255, np.uint8)
        for index, key in enumerate(keys):
            image = read_image(self.layout.images[key], 3)
            scale = _THUMBNAIL / max(image.shape[:2])
            small = cv2.resize(
                image,
                [max(round(side * scale), 1) for side in image.shape[1::-1]],
                interpolation=cv2.INTER_AREA,
            )
            for label in self.labels[key]:
                corners = (np.array(label.box) * scale).clip(-1, cell).round().astype(int)
                cv2.rectangle(small, corners[:2] - 1, corners[2:], (0, 200, 255))
            top, left = (cell * place + 2 for place in divmod(index, _SHEET_COLUMNS))
            sheet[top : top + small.shape[0], left : left + small.shape[1]] = small[..., ::-1]
        return sheet
