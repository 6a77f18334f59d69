"""Divides a data set into training, validation and test images that share no picture."""

import hashlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from mmship.errors import UserError
from swintfrm.data.folders import SUBSETS, note_on
from swintfrm.data.layouts import find_layout
from swintfrm.data.orientation import shown_size
from swintfrm.imagery.inputs import may_have_position
from swintfrm.imagery.reading import read_image
from swintfrm.imagery.zoom import zoom_of, zoomed_size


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
    label_offset: float = 0.0
    """Pixels by which the ships lie right of and below their labels. A flip would double this error."""

    def at_network_scale(self) -> LabelledImage:
        """With the size, and so the labels, to which `mmship detect` brings a located image's pixels."""
        if not may_have_position(self.path):
            return self
        from swintfrm.imagery.opening import open_raster  # GDAL is slow to import

        with open_raster(self.path) as raster:
            width, height = zoomed_size((self.width, self.height), zoom_of(raster))
        zoom = np.array([width / self.width, height / self.height], np.float32)
        rotated = None if self.rotated is None else self.rotated * zoom
        return replace(self, width=width, height=height, boxes=self.boxes * np.tile(zoom, 2), rotated=rotated)


@lru_cache(maxsize=200_000)  # a run's training and validation sets both ask
def _digest(path: Path, modified: int) -> bytes:
    return hashlib.sha1(read_image(path).tobytes()).digest()


def pixel_digest(path: Path) -> bytes:
    return _digest(path, path.stat().st_mtime_ns)


class Splits:
    """A set's own parts where it names them, and otherwise 7:2:1. Only the file names and `seed` decide.

    A set with one held-out part, whatever its name, is tested on that and validated on a tenth of the rest.
    """

    def __init__(self, root: Path, classes: Sequence[str] = ("ship",), seed: int = 0) -> None:
        self.layout = find_layout(root)
        self.classes = list(classes)
        self.seed = seed
        self._subsets = {key: name for name in SUBSETS for key in self.layout.lists.get(f"test_{name}", [])}

    def read(self, split: str) -> list[LabelledImage]:
        """The images of `train`, `val` or `test`, or `all` of them."""
        if split == "all":
            return [self.read_image(key) for key in self.layout.images]
        keys = self.division["test"] if split == "test" else self._without_copies[split]
        if not keys:
            raise UserError(f"{self.layout.folder}: too few different images to make a {split} part")
        return [self.read_image(key) for key in keys]

    @cached_property
    def division(self) -> dict[str, list[str]]:
        """The keys of each part, before copies are left out."""
        lists, images = self.layout.lists, self.layout.images
        test, val = lists.get("test", []), lists.get("val", [])
        if not test:
            test, val = val, []
        pool = self._shuffled({*(lists.get("train") or lists.get("trainval") or images)} - {*test, *val})
        if not test:
            tenth, fifth = (max(round(share * len(pool)), 1) for share in (0.1, 0.2))
            test, val = pool[:tenth], pool[tenth : tenth + fifth]
        val = val or pool[: max(round(0.1 * len(pool)), 1)]
        division = {"test": sorted({*test}), "val": sorted({*val}), "train": sorted({*pool} - {*test, *val})}
        for split, keys in division.items():
            if missing := [key for key in keys if key not in images]:
                raise UserError(f"{self.layout.folder}: the {split} list names {missing[0]}, which has no image")
        return division

    @property
    def notes(self) -> list[str]:
        """What the set holds that no part uses."""
        used = {key for keys in self.division.values() for key in keys}
        spare = [path for key, path in self.layout.images.items() if key not in used]
        return self.layout.notes + note_on(spare, "is in none of the parts that the set names, and is not used")

    def print_notes(self, split: str) -> None:
        for note in self.layout.notes if split == "all" else self.notes:
            print(f"mmship: {note}", file=sys.stderr)

    def _shuffled(self, keys: set[str]) -> list[str]:
        return sorted(keys, key=lambda key: hashlib.sha256(f"{self.seed}/{key}".encode()).digest())

    @cached_property
    def _without_copies(self) -> dict[str, list[str]]:
        """A picture stays only in the first of test, val and train that has it: SSDD leaks 12 test images."""
        home: dict[bytes, str] = {}
        return {
            split: [key for key in keys if home.setdefault(pixel_digest(self.layout.images[key]), split) == split]
            for split, keys in self.division.items()
        }

    def read_image(self, key: str) -> LabelledImage:
        layout = self.layout
        width, height = shown_size(layout.images[key])
        names = [name.lower() for name in self.classes]
        found = layout.read_labels(key, width, height, names)
        if unknown := {label.name for label in found} - set(names):
            raise UserError(
                f"{layout.labels[key]}: has the classes {sorted(unknown)}, but {names} are expected. "
                "Name them all with --cfg-options classes=[ship,...]"
            )
        if not all(label.has_area for label in found):
            print(f"mmship: {layout.labels[key]}: left out a box without width or height", file=sys.stderr)
            found = [label for label in found if label.has_area]
        boxes = np.reshape([label.box for label in found], (-1, 4)).clip(0, [width, height, width, height])
        if (boxes[:, 2:] <= boxes[:, :2]).any():
            raise UserError(
                f"{layout.labels[key]}: a box lies outside the {width} x {height} image {layout.images[key].name}"
            )
        corners = layout.rotated_corners(key, found)
        return LabelledImage(
            layout.images[key],
            width,
            height,
            boxes.astype(np.float32),
            np.array([names.index(label.name) for label in found], dtype=np.int64),
            None if corners is None else np.array(corners, float).reshape(-1, 4, 2),
            self._subsets.get(key),
            0.5 if layout.is_ssdd else 0.0,  # its boxes count from the first pixel's centre
        )


def refuse_if_no_boxes(images: Sequence[LabelledImage], roots: Sequence[Path], split: str) -> None:
    """Nothing can be learned from such images, and no score means anything."""
    if not any(len(image.boxes) for image in images):
        which = "" if split == "all" else f" of the {split} part"
        raise UserError(
            f"{', '.join(map(str, roots))}: there are no boxes in the {len(images)} images{which}. "
            "Run `mmship check` to see how the labels are read"
        )


def read_together(roots: Sequence[Path], classes: Sequence[str], seed: int, split: str) -> list[LabelledImage]:
    """One part of several sets. A picture that any set holds out for an earlier part is left out here too."""
    sets = [Splits(root, classes, seed) for root in roots]
    images = [image for splits in sets for image in splits.read(split)]
    if split != "val":
        refuse_if_no_boxes(images, roots, split)
    if len(sets) == 1:
        return images
    earlier = {"val": ["test"], "train": ["test", "val"]}.get(split, [])
    held_out = {pixel_digest(image.path) for splits in sets for part in earlier for image in splits.read(part)}
    return [image for image in images if pixel_digest(image.path) not in held_out]
