"""Finds which images of a folder are labelled, and by which files."""

from collections import defaultdict
from dataclasses import dataclass, field

from mmship.errors import UserError
from swintfrm.data.folders import File, Folder, bare_name, common_steps, note_on, part_in, place_words, subset_in
from swintfrm.data.formats.coco import is_coco, read_coco
from swintfrm.data.formats.cvat import is_cvat, read_cvat
from swintfrm.data.formats.labelme import is_labelme
from swintfrm.data.formats.voc import is_voc
from swintfrm.data.formats.yolo_lists import is_class_list
from swintfrm.data.labels import ImageLabels
from swintfrm.data.pairing import by_bare_name, is_copy, nearest_image, pair_files, written_steps


@dataclass
class Labelled:
    images: list[File]
    """With those that lack a label file but lie among images that have one."""
    labels: dict[File, File]
    depth: int
    """How many folders below the given one the set starts. Names above that say nothing about parts."""
    copies: dict[File, File] = field(default_factory=dict)
    """An image that is there again, as in a folder for its part, and the one that stands for it."""
    already_read: dict[File, ImageLabels] = field(default_factory=dict)
    listings: list[tuple[File, File]] = field(default_factory=list)
    """Each image with each COCO or CVAT file that lists it."""


def _start_of_set(files: list[File]) -> int:
    """A lone `train` folder is a part of the set, and not the set itself."""
    steps = common_steps({file.folder for file in files})
    return len(steps) - bool(part_in(steps[-1:]) or subset_in(steps[-1:]))


def _may_label_an_image(file: File) -> bool:
    if file.suffix == ".json":
        return is_labelme(file.path)
    return file.suffix in (".xml", ".txt")


def _labels_a_set(file: File) -> bool:
    return (file.suffix == ".json" and is_coco(file.path)) or (file.suffix == ".xml" and is_cvat(file.path))


def _lone_pairs(images: list[File], labels: list[File]) -> dict[File, File]:
    """In a folder for each image, the two files need not have one name."""
    inside = defaultdict(list)
    for file in (*images, *(label for label in labels if label.suffix != ".txt")):
        inside[file.folder].append(file)
    pairs = [files for files in inside.values() if [file.is_image for file in files] == [True, False]]
    return {image: label for image, label in pairs if label.suffix == ".json" or is_voc(label.path)}


def _repeats(copy: Folder, original: Folder) -> bool:
    """Whether equal files in the two are one image. Those in two parts are a leak, which is dealt with later."""
    if copy.part and original.part and copy.part != original.part:
        return False
    return {*copy.place} > {*original.place} or (copy.part, copy.subset) != (original.part, original.subset)


def _copies(images: list[File], depth: int) -> dict[File, File]:
    """People copy a set's images into folders for its parts, and keep the first folder too."""

    def rank(image: File) -> tuple[int, ...]:
        folder = image.folder
        is_below_top = bool(place_words("/".join(folder.names[depth:])))
        return is_below_top, not folder.part, bool(folder.subset), len(folder.place)

    copies: dict[File, File] = {}
    for namesakes in by_bare_name(images).values():
        original, *others = sorted(namesakes, key=rank) if len(namesakes) > 1 else namesakes
        copies |= {x: original for x in others if _repeats(x.folder, original.folder) and is_copy(x, original)}
    return copies


def _from_pairs(images: list[File], pairs: dict[File, File], notes: list[str]) -> Labelled:
    folders = {image.folder for image in pairs}
    images = [image for image in images if image.folder in folders]
    labelled = {(image.folder, image.stem) for image in pairs}
    previews = [image for image in images if image not in pairs and (image.folder, image.stem) in labelled]
    notes += note_on(previews, "is taken for a preview of the image of that name, and is not used")
    depth = _start_of_set([*pairs, *pairs.values()])
    copies = _copies([image for image in images if image in pairs], depth)
    left_out = {*previews, *copies}
    images = [image for image in images if image not in left_out]
    return Labelled(images, pairs, depth, copies)


def _listed_images(file: File, part: str | None, named: dict[str, list[File]]) -> dict[File | str, ImageLabels]:
    """A name that has no image stays a string."""
    listed: dict[File | str, ImageLabels] = {}
    for text, labels in (read_coco if file.suffix == ".json" else read_cvat)(file.path).items():
        name = "".join(written_steps(text)[-1:])
        namesakes = [image for image in named.get(bare_name(name), []) if name in (image.name.lower(), image.stem)]
        image = nearest_image(text, file, part, namesakes) if namesakes else text
        if listed.setdefault(image, labels) is not labels:
            raise UserError(f"{file.path}: lists several images named {name}, and {text} has no file of its own")
    return listed


def _from_set_files(images: list[File], files: list[File], notes: list[str]) -> Labelled:
    named = by_bare_name(images)
    depth = max(len(common_steps(file.folder for file in files)) - 1, 0)
    names = {file: (*file.folder.names[depth:], file.stem) for file in files}
    has_parts = any(map(part_in, names.values()))
    found, relabelled = Labelled([], {}, 0), []
    for file in sorted(files, key=lambda file: not part_in(names[file])):
        part, subset = part_in(names[file]), subset_in(names[file])
        # Such a file mostly holds all parts together, as HRSID's train_test2017.json does.
        is_spare = has_parts and not (part or subset)
        for image, labels in _listed_images(file, part or (subset and "test"), named).items():
            if isinstance(image, str):
                if is_spare:
                    continue
                raise UserError(f"{file.path}: lists {image}, but there is no such image")
            used = (namesake for namesake in named[bare_name(image.name)] if namesake in found.labels)
            if is_spare and (image in found.labels or any(is_copy(namesake, image) for namesake in used)):
                continue
            found.listings.append((image, file))
            earlier = found.already_read.get(image)
            if earlier and earlier.labels and [x.box for x in earlier.labels] != [x.box for x in labels.labels]:
                relabelled.append(image)
            if not (earlier and earlier.labels and not labels.labels):
                found.labels[image], found.already_read[image] = file, labels
    notes += note_on(relabelled, "has different labels in two files, and only those of one are used")
    found.images = list(found.labels)
    found.depth = _start_of_set([*found.images, *files])
    return found


def _unused_labels(unpaired: list[File], found: Labelled, named: dict[str, list[File]]) -> list[str]:
    """Other text and XML files, such as a README, are not worth a word."""
    kinds = {(label.folder, label.suffix) for label in found.labels.values()}
    orphans, rivals = [], []
    for file in unpaired:
        is_list = file.may_list_a_part or is_class_list(file.name)
        if bare_name(file.name) in named:
            rivals.append(file)
        elif (file.folder.is_for_labels or (file.folder, file.suffix) in kinds) and not is_list:
            orphans.append(file)
    return [
        *note_on(orphans, "has no image, and is not used"),
        *note_on(rivals, "is not used, because each image of that name has other labels or is in another place"),
    ]


def find_labelled(files: list[File], notes: list[str]) -> Labelled | None:
    """From a label file for each image, or from files for the whole set. SSDD has the same images in both forms."""
    images = [file for file in files if file.is_image]
    candidates = [file for file in files if _may_label_an_image(file)]
    pairs = pair_files(images, candidates)
    used = {*pairs.values()}
    pairs |= {
        image: label
        for image, label in _lone_pairs(images, candidates).items()
        if not (image in pairs or label in used)
    }
    used = {*pairs.values()}
    set_files = [file for file in files if file not in used and _labels_a_set(file)]
    named = by_bare_name(images)
    found = _from_pairs(images, pairs, notes) if pairs else None
    covered = {bare_name(image.name) for image in found.images} if found else set()
    if set_files and (not found or 2 * len(covered) < len(named)):
        found = _from_set_files(images, set_files, notes)
        others = [label for image, label in pairs.items() if image not in found.labels]
        notes += note_on(others, f"is not used, because the set is read from {set_files[0].name}")
    elif len(covered) < len(named):
        notes += note_on(set_files, "is not read, because most images have label files of their own")
    if not (found and found.images):
        return None
    unpaired = [file for file in candidates if file not in used and file not in set_files]
    notes += _unused_labels(unpaired, found, named)
    return found
