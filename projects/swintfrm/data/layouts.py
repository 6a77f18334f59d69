"""Recognises a data set's folder as it was downloaded: VOC, YOLO or COCO."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from mmship.errors import UserError
from swintfrm.data.coco import is_coco, read_coco
from swintfrm.data.labels import Label, read_voc, read_yolo
from swintfrm.imagery.inputs import IMAGE_SUFFIXES

_LABEL_FOLDERS = ("annotations_new", "annotations", "labels")
_IMAGE_FOLDERS = ("jpegimages", "images")
_LISTS_FOLDER = "ImageSets/Main"
_SEARCH_DEPTH = 3
_LOOKED_FOR = (
    "SSDD (BBox_SSDD/voc_style with JPEGImages, Annotations and ImageSets/Main), "
    "SAR-Ship-Dataset 2019 (JPEGImages and Annotations_new), "
    "images with a VOC .xml or YOLO .txt of the same name (beside them as in SAR-Ship-Dataset 2021, "
    "or in images/ and labels/, with or without train, val and test folders), and COCO .json files"
)


@dataclass
class Layout:
    """Where a data set's files are. Images and labels are paired by file stem, which is their key."""

    folder: Path
    images: dict[str, Path] = field(default_factory=dict)
    labels: dict[str, Path] = field(default_factory=dict)
    lists: dict[str, list[str]] = field(default_factory=dict)
    """The keys of each part that the set names: train, val, test, test_inshore and so on."""
    rotated: dict[str, Path] = field(default_factory=dict)
    coco: dict[str, list[Label]] = field(default_factory=dict)

    @property
    def is_yolo(self) -> bool:
        return next(iter(self.labels.values())).suffix.lower() == ".txt"

    @property
    def is_ssdd(self) -> bool:
        named = "ssdd" in "".join(self.folder.absolute().parts[-2:]).lower()
        return named or ("test_inshore" in self.lists and not self.coco)  # HRSID's COCO files have that part too

    @property
    def origin(self) -> int:
        """The number of the first pixel in the XML files: 1 in the VOC standard, but 0 in SSDD."""
        return 0 if self.is_ssdd else 1

    def files(self) -> list[Path]:
        """All that is read for the set."""
        lists = _files(self.folder / _LISTS_FOLDER, (".txt",))
        return [path for kind in (self.images, self.labels, self.rotated, lists) for path in kind.values()]

    def read_labels(self, key: str, width: int, height: int) -> list[Label]:
        if key in self.coco:
            return self.coco[key]
        if key in self.labels:
            return (
                read_yolo(self.labels[key], width, height) if self.is_yolo else read_voc(self.labels[key], self.origin)
            )
        if self.is_yolo:
            return []  # YOLO's way of saying that there is nothing in the image
        raise UserError(f"{self.images[key]}: has no label file. An image without ships needs one that lists none")


def _files(folder: Path, suffixes: tuple[str, ...]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() in suffixes and found.setdefault(path.stem, path) != path:
            raise UserError(f"{path}: has the same name as {found[path.stem].name}, so its labels are ambiguous")
    return found


def _subfolders(folder: Path) -> dict[str, Path]:
    return {path.name.lower(): path for path in sorted(folder.glob("[!.]*")) if path.is_dir()}


def _part_named(name: str) -> str | None:
    """`instances_val2017` and `valid` give val; a name with several parts, such as `train_test`, gives None."""
    parts = set(re.findall(r"(?<![a-z])(train|val|test)(?:id|idation|ing)?(?![a-z])", name.lower()))
    shore = re.search(r"(in|off)shore", name.lower())
    return f"test_{shore[0]}" if shore else parts.pop() if len(parts) == 1 else None


def _image_and_label_folders(folder: Path) -> tuple[Path, Path]:
    inside = _subfolders(folder)
    images = next((inside[name] for name in _IMAGE_FOLDERS if name in inside), folder)
    return images, next((inside[name] for name in _LABEL_FOLDERS if name in inside), images)


def _add_pairs(layout: Layout, image_folder: Path, label_folder: Path, prefix: str = "") -> list[str]:
    images = _files(image_folder, IMAGE_SUFFIXES)
    labels = _files(label_folder, (".xml",)) or _files(label_folder, (".txt",))
    if not images.keys() & labels.keys():
        return []
    labels.pop("classes", None)  # labelImg's list of names
    layout.images |= {prefix + stem: path for stem, path in images.items()}
    layout.labels |= {prefix + stem: path for stem, path in labels.items()}
    return [prefix + stem for stem in images]


def _listed_stems(path: Path, images: dict[str, Path]) -> list[str]:
    names = (line.strip() for line in path.read_text("utf-8-sig", "replace").splitlines())
    return [name if name in images else PureWindowsPath(name).stem for name in names if name]


def _paired_layout(folder: Path) -> Layout | None:
    layout, (image_folder, label_folder) = Layout(folder), _image_and_label_folders(folder)
    if _add_pairs(layout, image_folder, label_folder):
        for name, path in _files(folder / _LISTS_FOLDER, (".txt",)).items():
            layout.lists[name.lower()] = _listed_stems(path, layout.images)
        layout.rotated = _files(folder.resolve().parent.parent / "RBox_SSDD/voc_style/Annotations", (".xml",))
        return layout
    for name, below in _subfolders(image_folder).items():  # images/train, or train/images
        folders = _image_and_label_folders(below) if image_folder == folder else (below, label_folder / below.name)
        if (part := _part_named(name)) and (keys := _add_pairs(layout, *folders, f"{name}/")):
            layout.lists[part] = keys
    return layout if layout.images else None


def _coco_layout(folder: Path) -> Layout | None:
    inside = _subfolders(folder)
    places = [folder, *(path for name, path in inside.items() if name == "annotations" or _part_named(name))]
    files = {
        path: _part_named(path.stem) or (_part_named(place.name) if place != folder else None)
        for place in places
        for path in _files(place, (".json",)).values()
        if is_coco(path)
    }
    if not files:
        return None
    layout, by_name = Layout(folder), defaultdict(list)
    for path in sorted(folder.rglob("[!.]*")):
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.parent.name.endswith("_GT"):
            by_name[path.name.lower()].append(path)
    for file, part in files.items():
        if part is None and any(files.values()):
            continue  # all parts together, as in HRSID's train_test2017.json
        for name, labels in read_coco(file).items():
            if not (candidates := by_name[name.lower()]):
                raise UserError(f"{file}: lists {name}, which is nowhere in {folder}")
            home = "test" if part and "shore" in part else part
            image = max(candidates, key=lambda path: _part_named(path.parent.name) == home)
            key = image.relative_to(folder).as_posix()
            layout.images[key], layout.labels[key], layout.coco[key] = image, file, labels
            if part:
                layout.lists.setdefault(part, []).append(key)
    return layout


def find_layout(root: Path) -> Layout:
    """The one data set in `root` or a few folders below it."""
    if not root.is_dir():
        raise UserError(f"{root}: no such folder. Give the data set's folder with --data")
    folders = [root]
    for _ in range(_SEARCH_DEPTH + 1):
        # SSDD has the same images in both forms.
        for recognise in (_paired_layout, _coco_layout):
            layouts = [layout for folder in folders if (layout := recognise(folder))]
            if len(layouts) > 1:
                raise UserError(
                    f"{root}: holds several data sets; give one of {', '.join(str(x.folder) for x in layouts)}"
                )
            if layouts:
                return layouts[0]
        below = [_subfolders(folder) for folder in folders]
        # And again beside rotated boxes and polygons.
        folders = [
            path
            for inside in below
            for name, path in inside.items()
            if "bbox_ssdd" not in inside or name == "bbox_ssdd"
        ]
    raise UserError(f"{root}: no labelled images found. Looked for {_LOOKED_FOR}")
