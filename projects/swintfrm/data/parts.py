"""Finds which images a set gives to training, validation and testing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from swintfrm.data.folders import File, Folder, bare_name, part_in, part_named, place_words, subset_in, subset_named
from swintfrm.data.formats.yolo_lists import is_data_yaml, read_part_places
from swintfrm.data.labels import text_lines
from swintfrm.data.pairing import matching_tail, nearest_image, written_steps
from swintfrm.imagery.inputs import IMAGE_SUFFIXES

type Parts = dict[str, list[File | str]]
"""The images of train, trainval, val, test, test_inshore and test_offshore. A string is a name that has no image."""

_PLAIN_LIST_NAME = re.compile(r"(trainval|train|val|valid|test)[_-]?\d*", re.IGNORECASE)
_AFTER_IMAGE_NAME = re.compile(f'({"|".join(map(re.escape, IMAGE_SUFFIXES))})[\\s,;"].*', re.IGNORECASE)


def parts_by_name(images: Iterable[tuple[File | str, tuple[str, ...]]]) -> Parts:
    """From each image and the names of the folders, or of the file, that it is found in. The last name counts most."""
    parts: Parts = defaultdict(list)
    for image, names in images:
        part, subset = part_in(names), subset_in(names)
        if part:
            parts[part].append(image)
        if subset and part != "train":
            parts[f"test_{subset}"].append(image)
    return parts


def combined(sources: Iterable[Parts]) -> Parts:
    """The first source that names a part decides it. A later one only adds parts, of images that have none yet."""
    parts: Parts = {}
    for source in sources:
        taken = {image for part, images in parts.items() if not subset_named(part) for image in images}
        for part, images in source.items():
            is_repeat = part != "train" and "train" in source and {*images} == {*source["train"]}
            is_repeat |= part == "val" and {*images} == {*source.get("test", ())}
            if subset_named(part):
                parts.setdefault(part, images)
            elif not is_repeat and (free := [image for image in images if image not in taken]):
                parts.setdefault(part, free)
    return parts


@dataclass
class PartLists:
    """The parts that a `data.yaml` or lists of images name."""

    files: list[File]
    """All that are neither images nor their labels."""
    named: dict[str, list[File]]
    """All images, by their bare names."""
    members: Collection[File]
    """The images that the set is known to use."""
    notes: list[str]
    used: list[File] = field(default_factory=list)

    def read(self) -> list[Parts]:
        """The surest first. `train.txt` counts before `ship_train.txt`, which may list only one class."""
        lists = [file for file in self.files if file.may_list_a_part]
        plain = [file for file in lists if _PLAIN_LIST_NAME.fullmatch(file.stem)]
        return [self._from_yaml(), self._from_lists(plain), self._from_lists([x for x in lists if x not in plain])]

    def _from_yaml(self) -> Parts:
        found = [file for file in self.files if is_data_yaml(file.path)]
        if not found:
            return {}
        file = min(found, key=lambda file: (len(file.names), not file.stem.lower().startswith("data")))
        self.used.append(file)
        parts: Parts = {}
        for part, places in read_part_places(file.path).items():
            parts[part] = [image for place in places for image in self._images_at(place, file, part)]
        return {part: images for part, images in parts.items() if images}

    def _images_at(self, place: str, source: File, part: str) -> list[File | str]:
        """Those of the list or folder whose path ends most like `place`."""
        written = written_steps(place)
        lists = [file for file in self.files if file.suffix == ".txt" and matching_tail(file.names, written)]
        if lists:
            return self._listed(max(lists, key=lambda file: matching_tail(file.names, written)), part)
        tails = {folder: _best_tail(folder.names, written) for folder in {image.folder for image in self.members}}
        # To end alike in `images` is not enough: `test/images` is not `train/images`.
        least = next((count for count, name in enumerate(reversed(written), 1) if place_words(name)), 1)
        best = max(least, *tails.values())
        chosen = {folder for folder, tail in tails.items() if tail == best}
        if not chosen:
            self.notes.append(f"{source.path}: gives {place} for {part}, but there are no labelled images there")
        return [image for image in self.members if image.folder in chosen]

    def _from_lists(self, lists: list[File]) -> Parts:
        """Each part from one folder's lists: VOC's own if it has them, or else the highest."""
        homes: dict[str | None, Folder] = {}
        entries: list[tuple[File | str, tuple[str, ...]]] = []
        for file in sorted(lists, key=lambda file: (file.folder.words[-1:] != ["main"], len(file.names))):
            part = part_named(file.stem)
            if homes.get(part, file.folder) is file.folder and (images := self._listed(file, part)):
                homes[part] = file.folder
                entries += [(image, (file.stem,)) for image in images]
        return parts_by_name(entries)

    def _listed(self, file: File, part: str | None) -> list[File | str]:
        images = [self._image(line, file, part) for line in text_lines(file.path) if line and line[0] != "#"]
        is_plain = _PLAIN_LIST_NAME.fullmatch(file.stem)
        if any(image in self.members for image in images) or (is_plain and "sets" in file.folder.words):
            self.used.append(file)
            return images
        if is_plain and images:
            self.notes.append(f"{file.path}: lists no labelled image, and is not used")
        return []

    def _image(self, line: str, source: File, part: str | None) -> File | str:
        """A line may go on after the name, as in `a.jpg a.xml` and VOC's `000001 -1`."""
        for text in (line, _AFTER_IMAGE_NAME.sub(r"\1", line.lstrip('"')), re.sub(r"\s+-?[01]$", "", line)):
            if namesakes := self.named.get(bare_name(re.split(r"[/\\]", text)[-1])):
                return nearest_image(text, source, part, namesakes, self.members)
        return line


def _best_tail(names: tuple[str, ...], written: list[str]) -> int:
    """For a folder or any above it, since a part's folder may have folders of its own."""
    return max((matching_tail(names[:end], written) for end in range(1, len(names) + 1)), default=0)
