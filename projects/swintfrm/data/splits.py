"""Divides a data set into training, validation and test images that share no picture."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mmship.errors import UserError
from swintfrm.data.labels import read_rotated_corners, read_voc, read_yolo
from swintfrm.data.layouts import find_layout
from swintfrm.images import image_size, read_image

SUBSETS = ("inshore", "offshore")


@dataclass(frozen=True)
class LabelledImage:
    path: Path
    width: int
    height: int
    boxes: np.ndarray
    """(ships, 4) x1, y1, x2, y2 in 0-based pixels."""
    labels: np.ndarray
    rotated: np.ndarray | None = None
    """(ships, 4, 2) corners of rotated boxes, in any order of ships, where the set has them."""
    subset: str | None = None


class Splits:
    """A set's own lists where it has them; a missing validation list is a tenth of the training list.

    A set without lists is divided 7:2:1. Divisions depend on the file names and `seed` alone.
    """

    def __init__(self, root: Path, classes: Sequence[str] = ("ship",), seed: int = 0) -> None:
        self.layout = find_layout(root)
        self.classes = list(classes)
        self.seed = seed
        self._subsets = {stem: name for name in SUBSETS for stem in self.layout.lists.get(f"test_{name}", [])}

    def read(self, split: str) -> list[LabelledImage]:
        """The images of `train`, `val` or `test`."""
        stems = self._division["test"] if split == "test" else self._without_copies[split]
        if not stems:
            raise UserError(f"{self.layout.folder}: too few different images to make a {split} part")
        return [self._read_image(stem) for stem in stems]

    @cached_property
    def _division(self) -> dict[str, list[str]]:
        lists = self.layout.lists
        train = lists.get("train") or lists.get("trainval")
        if train is None and "test" in lists:
            train = sorted(self.layout.images.keys() - {*lists["test"], *lists.get("val", [])})
        if train is None:
            stems = self._shuffled(list(self.layout.images))
            test, val = max(round(0.1 * len(stems)), 1), max(round(0.2 * len(stems)), 1)
            division = {"test": stems[:test], "val": stems[test : test + val], "train": stems[test + val :]}
        else:
            val_stems = lists.get("val") or self._shuffled(train)[: max(round(0.1 * len(train)), 1)]
            division = {"test": lists.get("test", []), "val": val_stems, "train": train}
        for split, stems in division.items():
            if missing := [stem for stem in stems if stem not in self.layout.images]:
                raise UserError(
                    f"{self.layout.folder}: the {split} list names {missing[0]}, which has no image"
                )
        return {split: sorted(stems) for split, stems in division.items()}

    def _shuffled(self, stems: list[str]) -> list[str]:
        return sorted(stems, key=lambda stem: hashlib.sha256(f"{self.seed}/{stem}".encode()).digest())

    @cached_property
    def _without_copies(self) -> dict[str, list[str]]:
        """A picture stays only in the first of test, val and train that has it: SSDD leaks 12 test images."""
        first_split: dict[bytes, str] = {}
        kept: dict[str, list[str]] = {}
        for split in ("test", "val", "train"):
            stems = self._division[split]
            digests = [
                hashlib.sha1(read_image(self.layout.images[stem]).tobytes()).digest() for stem in stems
            ]
            kept[split] = [
                stem
                for stem, digest in zip(stems, digests, strict=True)
                if first_split.setdefault(digest, split) == split
            ]
        return kept

    def _read_image(self, stem: str) -> LabelledImage:
        path, label_path = self.layout.images[stem], self.layout.labels.get(stem)
        if label_path is None:
            raise UserError(f"{path}: has no label file. An image without ships needs one that lists none")
        width, height = image_size(path)
        if label_path.suffix.lower() == ".xml":
            found, names = read_voc(label_path, self.layout.origin), [name.lower() for name in self.classes]
        else:
            found, names = read_yolo(label_path, width, height), [str(i) for i in range(len(self.classes))]
        if unknown := {label.name for label in found} - set(names):
            raise UserError(
                f"{label_path}: has the classes {sorted(unknown)}, but only {names} are configured"
            )
        boxes = np.reshape([label.box for label in found], (-1, 4)).clip(0, [width, height, width, height])
        if (boxes[:, 2:] <= boxes[:, :2]).any():
            raise UserError(f"{label_path}: a box is empty, or lies outside the {width} x {height} image")
        rotated = self.layout.rotated.get(stem)
        return LabelledImage(
            path,
            width,
            height,
            boxes.astype(np.float32),
            np.array([names.index(label.name) for label in found], dtype=np.int64),
            read_rotated_corners(rotated) if rotated else None,
            self._subsets.get(stem),
        )
