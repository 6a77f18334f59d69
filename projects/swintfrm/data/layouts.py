"""Recognises a data set's folder as it was downloaded, by one rule for all sets.

Label files are paired with the nearest images of their names. Parts come from the names of a set's COCO files, from
`data.yaml`, from lists of images, and from the names of folders, in that order.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mmship.errors import UserError
from swintfrm.data.folders import (
    File,
    bare_name,
    common_steps,
    files_below,
    note_on,
    part_in,
    shared_steps,
    subset_in,
    subset_named,
)
from swintfrm.data.formats.dota import is_dota, read_dota
from swintfrm.data.formats.labelme import read_labelme
from swintfrm.data.formats.voc import is_from_ssdd, read_voc
from swintfrm.data.formats.yolo import read_yolo
from swintfrm.data.formats.yolo_lists import is_class_list, is_data_yaml, names_by_index, read_class_names
from swintfrm.data.labelled import Labelled, find_labelled
from swintfrm.data.labels import ImageLabels, Label, Point
from swintfrm.data.orientation import as_shown
from swintfrm.data.pairing import by_bare_name
from swintfrm.data.parts import PartLists, Parts, combined, parts_by_name

_LOOKED_FOR = (
    "SSDD, and any images with labels of the same name (VOC .xml, YOLO or DOTA .txt, LabelMe .json), "
    "or with a COCO .json or CVAT .xml file"
)
_SSDD_ROTATED = "RBox_SSDD/voc_style/Annotations"


@dataclass
class Layout:
    """Where a data set's files are. Each image has a key, which decides its part if the set does not."""

    folder: Path
    images: dict[str, Path]
    labels: dict[str, Path]
    lists: dict[str, list[str]]
    """The keys of each part that the set names: train, val, test, test_inshore and so on."""
    list_files: list[Path]
    class_lists: dict[Path, Path]
    """For each folder of YOLO labels, the file that names its classes."""
    already_read: dict[str, ImageLabels]
    """From files that label the whole set."""
    notes: list[str]
    """What is not used, and why."""
    _class_names: dict[Path, dict[int, str]] = field(default_factory=dict)

    @cached_property
    def is_ssdd(self) -> bool:
        """Told from its files, because people rename folders."""
        has_shore_list = any(subset_named(path.stem) == "inshore" for path in self.list_files)
        if self.already_read:  # HRSID's COCO files have that part too
            return has_shore_list and all(re.fullmatch(r"\d{6}", path.stem) for path in self.images.values())
        return has_shore_list or is_from_ssdd(next(iter(self.labels.values())))

    @cached_property
    def _rotated_files(self) -> dict[str, Path]:
        """SSDD keeps its rotated boxes apart from its upright ones."""
        return {path.stem: path for path in (self.folder.resolve().parent.parent / _SSDD_ROTATED).glob("[!.]*.xml")}

    @cached_property
    def _needs_no_empty_files(self) -> bool:
        """YOLO's way of saying that there is nothing in an image is to have no file for it."""
        return all(path.suffix.lower() == ".txt" for path in self.labels.values())

    def files(self) -> list[Path]:
        """All that is read for the set."""
        kinds = (self.images, self.labels, self._rotated_files, self.class_lists)
        return [*(path for kind in kinds for path in kind.values()), *self.list_files]

    def read_labels(self, key: str, width: int, height: int, classes: Sequence[str] = ()) -> list[Label]:
        """`classes`, in lower case, name the YOLO indices that the set does not."""
        return as_shown(self._read(key, width, height, classes), self.images[key], width, height)

    def rotated_corners(self, key: str, labels: list[Label]) -> list[Sequence[Point]] | None:
        """Four corners for each ship, if the set shows which way the image's ships lie."""
        if key in self._rotated_files:
            return [label.outline or label.corners() for label in read_voc(self._rotated_files[key], 0).labels]
        return [label.corners() for label in labels] if any(label.shows_heading for label in labels) else None

    def _read(self, key: str, width: int, height: int, classes: Sequence[str]) -> ImageLabels:
        if key in self.already_read:
            return self.already_read[key]
        if key not in self.labels:
            if self._needs_no_empty_files:
                return ImageLabels([])
            raise UserError(f"{self.images[key]}: has no label file. An image without ships needs one that lists none")
        path = self.labels[key]
        match path.suffix.lower():
            case ".xml":
                return read_voc(path, origin=0 if self.is_ssdd else 1)
            case ".json":
                return read_labelme(path)
            case _ if is_dota(path):
                return read_dota(path)
        return read_yolo(path, width, height, names_by_index(self._listed_classes(path.parent), classes))

    def _listed_classes(self, folder: Path) -> dict[int, str]:
        if not (path := self.class_lists.get(folder)):
            return {}
        if path not in self._class_names:
            self._class_names[path] = read_class_names(path)
        return self._class_names[path]


def _keys(found: Labelled, images: list[File]) -> dict[File, str]:
    """They decide the parts that a set does not name, so a change here moves images between training and test."""

    def path_of(image: File) -> str:
        return "/".join(image.names[found.depth :])

    def short_key(image: File) -> str:
        names = [name for name in image.folder.names[found.depth :] if part_in((name,)) or subset_in((name,))]
        return f"{names[-1].lower()}/{image.stem}" if names else image.stem

    if found.already_read:
        return {image: path_of(image) for image in images}
    keys = {image: short_key(image) for image in images}
    counts = Counter(keys.values())
    return {image: key if counts[key] == 1 else path_of(image) for image, key in keys.items()}


def _class_lists(found: Labelled, others: list[File]) -> dict[Path, Path]:
    """The nearest to each folder of text labels."""
    folders = {label.folder for label in found.labels.values() if label.suffix == ".txt"}
    lists = [file for file in others if folders and (is_class_list(file.name) or is_data_yaml(file.path))]
    lists = sorted((file for file in lists if read_class_names(file.path)), key=lambda file: len(file.names))
    return {
        folder.path: max(lists, key=lambda file: shared_steps(file.folder.names, folder.names)).path
        for folder in folders
        if lists
    }


def _refuse_several_sets(folder: Path, found: Labelled, list_files: list[File], notes: list[str]) -> None:
    """Folders that each hold images with their labels are one set, unless they are made in different ways."""
    ways = defaultdict(set)
    for image, label in found.labels.items():
        steps = common_steps([image.folder, label.folder])[found.depth :]
        if not steps or part_in(steps[:1]):
            return
        names = (*image.folder.names[found.depth :], label.stem if found.already_read else "")
        ways[steps[0]].add((label.suffix, part_in(names) is not None))
    tops = {"".join(file.folder.names[found.depth :][:1]) for file in list_files if file.suffix == ".txt"}
    if len(ways) > 1 and (tops & ways.keys() or len({frozenset(way) for way in ways.values()}) > 1):
        sets = ", ".join(str(folder / name) for name in list(ways)[:10])
        raise UserError(f"{folder}: holds several data sets; give one of {sets}, or each with a --data of its own")
    if 1 < len(ways) < len(found.labels):
        notes.append(f"{folder}: its {len(ways)} folders of labelled images are read as one set")


def _parts(found: Labelled, lists: PartLists) -> Parts:
    by_file = ((image, (*file.folder.names[found.depth :], file.stem)) for image, file in found.listings)
    by_folder = ((image, image.folder.names[found.depth :]) for image in (*found.images, *found.copies))
    sources = [parts_by_name(by_file), *lists.read(), parts_by_name(by_folder)]
    originals: dict[File | str, File] = dict(found.copies.items())
    return combined({part: [originals.get(x, x) for x in images] for part, images in s.items()} for s in sources)


def find_layout(root: Path) -> Layout:
    """The data set in `root` or in the folders below it."""
    if not root.is_dir():
        raise UserError(f"{root}: no such folder. Give the data set's folder with --data")
    notes: list[str] = []
    files = files_below(root, notes)
    if not (found := find_labelled(files, notes)):
        raise UserError(f"{root}: no labelled images found. Looked for {_LOOKED_FOR}")
    folder = root.joinpath(*found.images[0].names[: found.depth])
    label_files, images = {*found.labels.values()}, [file for file in files if file.is_image]
    others = [file for file in files if not file.is_image and file not in label_files]
    lists = PartLists(others, by_bare_name(images), dict.fromkeys([*found.images, *found.copies]), notes)
    parts = _parts(found, lists)
    _refuse_several_sets(folder, found, lists.used, notes)

    listed = [image for part in parts.values() for image in part if isinstance(image, File)]
    keys = _keys(found, list(dict.fromkeys([*found.images, *listed])))
    names = {bare_name(image.name) for image in keys}  # masks and copies have the names of their images
    unused = [image for image in images if bare_name(image.name) not in names]
    notes += note_on(unused, "no labels were found for it, so it is not used")
    return Layout(
        folder,
        images={key: image.path for image, key in keys.items()},
        labels={key: found.labels[image].path for image, key in keys.items() if image in found.labels},
        lists={part: [keys[x] if isinstance(x, File) else x for x in members] for part, members in parts.items()},
        list_files=[file.path for file in (*lists.used, *{file for _, file in found.listings})],
        class_lists=_class_lists(found, others),
        already_read={keys[image]: labels for image, labels in found.already_read.items()},
        notes=notes,
    )
