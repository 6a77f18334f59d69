"""Finds the image that a label file, or a name in a list, means: the nearest one of that name.

Two folders are near if their names have the same words, apart from those such as `images` and `labels`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import PureWindowsPath

from mmship.errors import UserError
from swintfrm.data.folders import LABEL_SUFFIXES, File, Folder, bare_name, part_in, shared_steps, words_in

type Rank = tuple[int, ...]
"""The lowest is the best."""


def by_bare_name(files: Iterable[File]) -> dict[str, list[File]]:
    named = defaultdict(list)
    for file in files:
        named[bare_name(file.name)].append(file)
    return named


def is_copy(first: File, second: File) -> bool:
    one, other = first.path, second.path
    return one.stat().st_size == other.stat().st_size and one.read_bytes() == other.read_bytes()


def _pair_rank(image: File, label: File) -> Rank:
    return (
        len({*image.folder.place} ^ {*label.folder.place}),
        image.stem != label.stem and image.name != label.stem,
        -image.folder.image_words,
        -label.folder.label_words,
        LABEL_SUFFIXES.index(label.suffix),
        -shared_steps(image.folder.names, label.folder.names),
        not image.suffix.startswith(".tif"),  # a JPEG beside a TIFF is its preview
    )


def _may_pair(images: Folder, labels: Folder) -> bool:
    """A label in one part never goes to an image in another."""
    shared = shared_steps(images.names, labels.names)
    parts = {part_in(folder.names[shared:]) for folder in (images, labels)} - {None}
    return len(parts) < 2 or ("trainval" in parts and "test" not in parts)


def _pair_off(images: list[File], labels: list[File]) -> dict[File, File]:
    """Files of one name, the nearest first."""
    if len(images) == len(labels) == 1 and images[0].folder.part == labels[0].folder.part:  # as in most sets
        return {images[0]: labels[0]}
    ranks = {
        (image, label): _pair_rank(image, label)
        for image in images
        for label in labels
        if _may_pair(image.folder, label.folder)
    }
    pairs: dict[File, File] = {}
    owners: dict[File, File] = {}
    for image, label in sorted(ranks, key=ranks.__getitem__):
        if image in pairs:
            continue
        owner = owners.setdefault(label, image)
        if owner is image:
            pairs[image] = label
        elif ranks[owner, label] == ranks[image, label] and not is_copy(owner, image):
            raise UserError(f"{image.path}: has the same name as {owner.path}, so {label.path} is ambiguous")
    return pairs


def pair_files(images: list[File], labels: list[File]) -> dict[File, File]:
    """The label file of each image that has one.

    The search widens in steps. A folder of images that has found labels takes none from farther away, so that an
    image without ships does not get those of its namesake.
    """
    pairs: dict[File, File] = {}
    used: set[File] = set()
    for reach in (lambda folder: folder.place, lambda folder: folder.name, lambda folder: "anywhere"):
        served = {image.folder for image in pairs}
        groups: dict[object, tuple[list[File], list[File]]] = defaultdict(lambda: ([], []))
        for image in images:
            if image.folder not in served:
                groups[bare_name(image.name), reach(image.folder)][0].append(image)
        for label in labels:
            if label not in used:
                groups[bare_name(label.name), reach(label.folder)][1].append(label)
        for near_images, near_labels in groups.values():
            if found := _pair_off(near_images, near_labels):
                pairs |= found
                used.update(near_labels)  # an image's second label file must not go to its mask
    return pairs


def written_steps(text: str) -> list[str]:
    """The names in a path from any system, in lower case."""
    return [name for name in PureWindowsPath(text.lower()).parts if name not in (".", "..")]


def matching_tail(steps: Iterable[str], written: list[str]) -> int:
    """How many names agree from the end, since a written path often starts on someone else's machine."""
    return shared_steps([step.lower() for step in steps][::-1], written[::-1])


def nearest_image(
    text: str, source: File, part: str | None, namesakes: list[File], preferred: Collection[File] = ()
) -> File:
    """Which of the images with its name the path `text` means, in a list or a set's label file for `part`."""
    if len(namesakes) == 1:
        return namesakes[0]
    written, words = written_steps(text), {*source.folder.place, *words_in(source.stem)}
    if len(written) > 1:  # spares ranking them all, where each scene's tiles have the same names
        namesakes = [image for image in namesakes if image.folder.name == written[-2]] or namesakes

    def rank(image: File) -> Rank:
        folder = image.folder
        return (
            -matching_tail(folder.names, written[:-1]),
            image not in preferred,
            image.name.lower() != written[-1],
            folder.part != part,
            folder.subset is not None,
            len(words ^ {*folder.place}),
            -folder.image_words,
            -shared_steps(folder.names, source.folder.names),
        )

    best, *others = sorted(namesakes, key=rank)
    if others and rank(best) == rank(others[0]) and not is_copy(best, others[0]):
        raise UserError(f"{source.path}: lists {text}, which could be {best.path} or {others[0].path}")
    return best
