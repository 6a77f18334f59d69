"""Recognises a data set's folder as it was downloaded."""

from dataclasses import dataclass, field
from pathlib import Path

from mmship.errors import UserError
from swintfrm.images import IMAGE_SUFFIXES

_LABEL_FOLDERS = ("annotations_new", "annotations", "labels")
_IMAGE_FOLDERS = ("jpegimages", "images")
_SEARCH_DEPTH = 3
_LOOKED_FOR = (
    "SSDD (BBox_SSDD/voc_style with JPEGImages, Annotations and ImageSets/Main), "
    "SAR-Ship-Dataset 2019 (JPEGImages and Annotations_new), "
    "and images with a VOC .xml or YOLO .txt of the same name, beside them as in SAR-Ship-Dataset 2021 "
    "or in images/ and labels/"
)


@dataclass(frozen=True)
class Layout:
    """Where a data set's files are. Images and labels are keyed, and paired, by file stem."""

    folder: Path
    images: dict[str, Path]
    labels: dict[str, Path]
    lists: dict[str, list[str]] = field(default_factory=dict)
    """The stems in each ImageSets/Main file."""
    rotated: dict[str, Path] = field(default_factory=dict)

    @property
    def origin(self) -> int:
        """The number of the first pixel in the XML files: 1 in the VOC standard, but 0 in SSDD."""
        named_ssdd = any("ssdd" in part.lower() for part in self.folder.resolve().parts[-2:])
        return 0 if named_ssdd or "test_inshore" in self.lists else 1


def _files(folder: Path, suffixes: tuple[str, ...]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() in suffixes and found.setdefault(path.stem, path) != path:
            raise UserError(
                f"{path}: has the same name as {found[path.stem].name}, so its labels are ambiguous"
            )
    return found


def _subfolders(folder: Path) -> dict[str, Path]:
    return {path.name.lower(): path for path in sorted(folder.glob("[!.]*")) if path.is_dir()}


def _layout_in(folder: Path) -> Layout | None:
    inside = _subfolders(folder)
    image_folder = next((inside[name] for name in _IMAGE_FOLDERS if name in inside), folder)
    label_folder = next((inside[name] for name in _LABEL_FOLDERS if name in inside), image_folder)
    images = _files(image_folder, IMAGE_SUFFIXES)
    labels = _files(label_folder, (".xml",)) or _files(label_folder, (".txt",))
    if not images.keys() & labels.keys():
        return None
    lists = {
        name.lower(): [line.strip() for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
        for name, path in _files(folder / "ImageSets/Main", (".txt",)).items()
    }
    rotated = _files(folder.resolve().parent.parent / "RBox_SSDD/voc_style/Annotations", (".xml",))
    return Layout(folder, images, labels, lists, rotated)


def find_layout(root: Path) -> Layout:
    """The one data set in `root` or a few folders below it."""
    if not root.is_dir():
        raise UserError(f"{root}: no such folder. Give the data set's folder with --data")
    folders = [root]
    for _ in range(_SEARCH_DEPTH + 1):
        layouts = [layout for folder in folders if (layout := _layout_in(folder))]
        if len(layouts) > 1:
            raise UserError(
                f"{root}: holds several data sets; give one of {', '.join(str(x.folder) for x in layouts)}"
            )
        if layouts:
            return layouts[0]
        below = [_subfolders(folder) for folder in folders]
        # SSDD repeats its images beside rotated boxes and polygons.
        folders = [
            path
            for inside in below
            for name, path in inside.items()
            if "bbox_ssdd" not in inside or name == "bbox_ssdd"
        ]
    raise UserError(f"{root}: no labelled images found. Looked for {_LOOKED_FOR}")
