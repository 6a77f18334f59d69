"""Boats and their views: a user's folders (DIR/CLASS/BOAT/VIEW.* and clips), or simulated ones."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from empvit.data.clip import Clip, is_clip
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
    clips: Sequence[Path] = ()
    """One for each time that it passed."""

    def read_clips(self) -> list[Clip]:
        return [Clip.load(path) for path in self.clips]

    def read_views(self) -> list[list[Scan]]:
        return [read_view(view) if isinstance(view, Path) else view for view in self.views]


def in_name_order(names: Sequence[str]) -> list[str]:
    """With numbers by value, so that view2 comes before view10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()), name))


def _entries(folder: Path) -> list[Path]:
    return [folder / name for name in in_name_order([path.name for path in folder.glob("[!.]*")])]


def view_files(folder: Path) -> list[Path]:
    """The scan files in a folder that are not clips."""
    scan_files = (path for path in _entries(folder) if is_scan_file(path) and not is_clip(path))
    return [path for path in scan_files if not path.name.lower().startswith("readme")]


def clips_below(folder: Path) -> Iterator[Path]:
    for path in _entries(folder):
        if path.is_dir():
            yield from clips_below(path)
        elif is_clip(path):
            yield path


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
    yield from clips_below(source)
    for folder in boat_folders(source):
        yield folder.absolute().parent.parent / SITE_FILE
        for view in view_files(folder):
            yield from files_of(view)


def _all_boats(root: Path) -> list[Boat]:
    """A boat is a folder in a class's folder, or a clip that lies there by itself."""
    if not root.is_dir():
        raise UserError(f"{root}: is not a folder; expected {root}/CLASS/BOAT/VIEW.csv, or clips in {root}/CLASS")
    clips: dict[Path, list[Path]] = defaultdict(list)
    for clip in clips_below(root):
        clips[clip if clip.parent.parent == root else clip.parent].append(clip)
    if clips.pop(root, None) and not clips and not set(boat_folders(root)) - {root}:
        raise UserError(f"{root}: its clips are not sorted; move each into a folder named after its class")
    # Logs, and the table that `classify` wrote, may lie beside the class folders.
    folders = [folder for folder in boat_folders(root) if folder != root or not clips]
    places = list(dict.fromkeys([*folders, *clips]))
    misplaced = [place for place in places if len(place.relative_to(root).parts) != 2]
    if misplaced or not places:
        place = misplaced[0] if misplaced else root
        if any(path.parent == place for path in clips) and (strays := view_files(place)):
            raise UserError(f"{strays[0]}: is not a clip, or is damaged; a view belongs in {place}/BOAT")
        raise UserError(
            f"{place}: expected scan files as {root}/CLASS/BOAT/VIEW.csv, or clips in {root}/CLASS or {root}/CLASS/BOAT"
        )
    return [
        Boat(place.relative_to(root).as_posix(), place.parent.name, view_files(place), clips.get(place, ()))
        for place in places
    ]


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
    if unsorted := sum(map(is_clip, _entries(root))):
        print(f"mmship: {root}: clips that are in no class's folder are left out ({unsorted})", file=sys.stderr)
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
