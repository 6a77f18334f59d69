"""Lists the files of a data set, and tells what the names of their folders mean."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from swintfrm.imagery.inputs import IMAGE_SUFFIXES, PICTURE_SUFFIX

LABEL_SUFFIXES = (".xml", ".txt", ".json")
"""If an image has several label files, the first of these is read."""
SUBSETS = ("inshore", "offshore")

# These words say what a folder holds, not which share of the set it is.
_IMAGE_WORDS = re.compile(r"(jpeg)?images?|imgs?|jpe?g")
_LABEL_WORDS = re.compile(r"annotations?|anns?|annfiles|labels?|labeltxt|txt|xmls?|new")
_RESULT_FOLDERS = ("runs", "work_dirs")  # of training tools, with predictions that look like labels


def words_in(name: str) -> list[str]:
    """`JPEGImages_sub2` gives jpeg, images, sub and 2."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+", name)]


def place_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in words_in(name) if not (_IMAGE_WORDS.fullmatch(word) or _LABEL_WORDS.fullmatch(word)))


@lru_cache(maxsize=4096)  # asked for every image
def part_named(name: str) -> str | None:
    """`instances_val2017` and `valid` give val, `train_val` gives trainval, and `train_test` gives None."""
    found = (re.fullmatch(r"(trainval|train|val|test)(id|idation|ing)?(set)?", word) for word in words_in(name))
    parts = {match[1] for match in found if match}
    return "trainval" if parts == {"train", "val"} else parts.pop() if len(parts) == 1 else None


@lru_cache(maxsize=4096)
def subset_named(name: str) -> str | None:
    subsets = [subset for subset in SUBSETS if subset in name.lower()]
    return subsets[0] if len(subsets) == 1 else None


def part_in(names: tuple[str, ...]) -> str | None:
    """The part that the last of a path's names to name one does."""
    return next(filter(None, map(part_named, reversed(names))), None)


def subset_in(names: tuple[str, ...]) -> str | None:
    return next(filter(None, map(subset_named, reversed(names))), None)


def bare_name(name: str) -> str:
    """Equal for `A.JPG`, `a`, `a.txt` and `a.jpg.txt`."""
    name = name.lower()
    for suffixes in (LABEL_SUFFIXES, IMAGE_SUFFIXES):
        if name.endswith(suffixes):
            name = name.rpartition(".")[0]
    return name


@dataclass(frozen=True, eq=False)
class Folder:
    path: Path
    names: tuple[str, ...]
    """The steps to it from the folder that the user gave."""

    @cached_property
    def name(self) -> str:
        return self.path.name.lower()

    @cached_property
    def words(self) -> list[str]:
        return words_in("/".join(self.names))

    @cached_property
    def place(self) -> tuple[str, ...]:
        """Equal for `images/train` and `train/labels`."""
        return place_words("/".join(self.names))

    @cached_property
    def part(self) -> str | None:
        return part_in(self.names)

    @cached_property
    def subset(self) -> str | None:
        return subset_in(self.names)

    @cached_property
    def image_words(self) -> int:
        """How plainly its name says that it holds the images, unlike a folder of masks or previews."""
        return sum(bool(_IMAGE_WORDS.fullmatch(word)) for word in self.words)

    @cached_property
    def label_words(self) -> int:
        """The same for labels. SAR-Ship-Dataset's corrected ones are in `Annotations_new`."""
        return len({"annotations", "labels", "new"}.intersection(self.words))

    @cached_property
    def is_for_labels(self) -> bool:
        return any(map(_LABEL_WORDS.fullmatch, self.words))


class File:
    __slots__ = ("folder", "name", "stem", "suffix")

    def __init__(self, folder: Folder, name: str) -> None:
        self.folder, self.name = folder, name
        self.stem, dot, suffix = name.rpartition(".")
        self.suffix = dot + suffix.lower()

    def __str__(self) -> str:
        return str(self.path)

    @property
    def path(self) -> Path:
        return self.folder.path / self.name

    @property
    def names(self) -> tuple[str, ...]:
        return *self.folder.names, self.name

    @property
    def may_list_a_part(self) -> bool:
        return self.suffix == ".txt" and bool(part_named(self.stem) or subset_named(self.stem))

    @property
    def is_image(self) -> bool:
        """Pictures with boxes drawn in, by mmship or by SSDD's authors, are not."""
        is_drawn = self.name.endswith(PICTURE_SUFFIX) or self.name.startswith("contact_sheet")
        return self.suffix in IMAGE_SUFFIXES and not is_drawn and not self.folder.path.name.endswith("_GT")


def shared_steps(first: Iterable[str], second: Iterable[str]) -> int:
    """How many names two paths have in common before they part."""
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count


def common_steps(folders: Iterable[Folder]) -> tuple[str, ...]:
    """The steps to the deepest folder that holds them all."""
    paths = [folder.names for folder in folders]
    return min(paths)[: shared_steps(min(paths), max(paths))]


def note_on(files: Sequence[File | Path], text: str) -> list[str]:
    """One line, however many files it is about."""
    more = f". The same goes for {len(files) - 1} more" if len(files) > 1 else ""
    return [f"{files[0]}: {text}{more}"] if files else []


def _repeats_ssdd(folder: Path, siblings: Collection[str]) -> bool:
    """SSDD's archive has its images again for rotated boxes and for polygons, and again for each of its lists."""
    if folder.name.lower() in ("rbox_ssdd", "pseg_ssdd"):
        return "bbox_ssdd" in map(str.lower, siblings)
    is_whole = folder.parent.name == "voc_style" and all(
        x in siblings for x in ("JPEGImages", "Annotations", "ImageSets")
    )
    return is_whole and bool(part_named(folder.name))


def _walk(folder: Folder, above: frozenset[Path], notes: list[str]) -> Iterator[File]:
    real = folder.path.resolve()
    if any(earlier.is_relative_to(real) for earlier in above):  # a link that leads back up
        return
    try:
        with os.scandir(folder.path) as listing:
            entries = {entry.name: entry for entry in listing if not entry.name.startswith(".")}
    except PermissionError:
        notes.append(f"{folder.path}: may not be read, so it is not searched")
        return
    for name in sorted(entries):
        if not entries[name].is_dir():
            yield File(folder, name)
        elif name in _RESULT_FOLDERS:
            notes.append(f"{folder.path / name}: is taken to hold a training tool's results, and is not searched")
        elif not _repeats_ssdd(folder.path / name, entries):
            yield from _walk(Folder(folder.path / name, (*folder.names, name)), above | {real}, notes)


def files_below(root: Path, notes: list[str]) -> list[File]:
    """In name order. What is passed over is added to `notes`."""
    return list(_walk(Folder(root, ()), frozenset(), notes))
