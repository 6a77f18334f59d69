"""Boats and their views: a user's folders (DIR/CLASS/BOAT/VIEW.*), or simulated ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from empvit.data.splits import assign_splits
from empvit.scans.file_names import files_of, is_scan_file
from empvit.scans.scan import Scan
from empvit.simulator.hulls import HULLS, clutter_outline, hull_outline
from empvit.simulator.scanner import views_around
from empvit.tracking.boats import read_view
from empvit.tracking.site import SITE_FILE, Site
from mmship.errors import UserError

UNKNOWN, NO_BOAT = "unknown", "no_boat"
SIMULATED_BOATS = {"train": 4000, "val": 400, "test": 1000}
_FEWEST_BOATS = 3


@dataclass(frozen=True)
class Boat:
    name: str
    label: str
    views: Sequence[Path | list[Scan]]
    """In order around the boat: a file, or its scans."""

    def read_views(self) -> list[list[Scan]]:
        return [read_view(view) if isinstance(view, Path) else view for view in self.views]


def in_name_order(names: Sequence[str]) -> list[str]:
    """With numbers by value, so that view2 comes before view10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()), name))


def _entries(folder: Path) -> list[Path]:
    return [folder / name for name in in_name_order([path.name for path in folder.glob("[!.]*")])]


def view_files(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if is_scan_file(path) and not path.name.lower().startswith("readme")]


def boat_folders(folder: Path) -> list[Path]:
    """The deepest folders, from `folder` down, that hold scan files."""
    folders = list(folders_with_scans(folder))
    above = {parent for found in folders for parent in found.parents}
    return [found for found in folders if found not in above]


def folders_with_scans(folder: Path) -> Iterator[Path]:
    """Every folder, from `folder` down, that holds scan files."""
    if view_files(folder):
        yield folder
    for path in _entries(folder):
        if path.is_dir() and not is_scan_file(path):
            yield from folders_with_scans(path)


def site_of(root: Path) -> Site:
    return Site.load(root / SITE_FILE) if (root / SITE_FILE).is_file() else Site()


def files_below(source: Path) -> Iterator[Path]:
    """The scan and site files that are read for a file, a boat's folder or a folder of boats."""
    if not source.is_dir() or is_scan_file(source):
        yield from files_of(source)
        return
    for folder in boat_folders(source):
        yield folder.absolute().parent.parent / SITE_FILE
        for view in view_files(folder):
            yield from files_of(view)


def _all_boats(root: Path) -> list[Boat]:
    folders = boat_folders(root) if root.is_dir() else []
    misplaced = [folder for folder in folders if len(folder.relative_to(root).parts) != 2]
    if misplaced or not folders:
        raise UserError(f"{misplaced[0] if misplaced else root}: expected scan files as {root}/CLASS/BOAT/VIEW.csv")
    return [Boat(folder.relative_to(root).as_posix(), folder.parent.name, view_files(folder)) for folder in folders]


def boat_classes(root: Path) -> list[str]:
    """The classes of a set that is fit to train on."""
    labels = [boat.label for boat in _all_boats(root)]
    classes = list(dict.fromkeys(labels))
    for label in classes:
        if label in (UNKNOWN, NO_BOAT):
            raise UserError(f"{root / label}: {label} is an answer of its own and cannot be a class; rename the folder")
        if labels.count(label) < _FEWEST_BOATS:
            raise UserError(
                f"{root / label}: needs {_FEWEST_BOATS} boats, to train, validate and test on different ones"
            )
    return classes


def read_boats(root: Path, split: str, seed: int = 0) -> list[Boat]:
    """One part of a 3:1:1 split by boat, so that no view of a test boat is trained on."""
    boats = _all_boats(root)
    splits = assign_splits([boat.name for boat in boats], [boat.label for boat in boats], 0.2, 0.2, seed)
    return [boat for boat, assigned in zip(boats, splits, strict=True) if assigned == split]


def simulated_boats(split: str, count: int | None = None, seed: int = 0, clutter: bool = False) -> list[Boat]:
    """Each split draws its own boats, seen from four sides. `clutter` draws things that are not boats."""
    boats = []
    for index in range(count or SIMULATED_BOATS[split]):
        rng = np.random.default_rng([seed, list(SIMULATED_BOATS).index(split), clutter, index])
        label = UNKNOWN if clutter else list(HULLS)[index % len(HULLS)]
        outline = clutter_outline(rng) if clutter else hull_outline(label, rng)
        boats.append(Boat(f"simulated/{label}/{index}", label, [[scan] for scan in views_around(outline, 4, rng)]))
    return boats
