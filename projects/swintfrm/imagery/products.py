"""Groups the files of products that have one for each polarisation, such as ASF HyP3's and xView3's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from swintfrm.imagery.names import POLARISATIONS, find_polarisation, is_auxiliary, polarisation_of

TIFF_SUFFIXES = (".tif", ".tiff")
_JOINT = re.compile(r"(?:(?<=\.tif)|(?<=\.tiff))\+", re.IGNORECASE)
_FILLERS = {"map", "image", "look", "local", "land", "sea", "water"}  # as in land_mask and inc_map


def join_names(names: Sequence[str]) -> str:
    """One name for a scene of several files, such as `a_VV.tif+a_VH.tif`."""
    return "+".join(names)


def split_names(name: str) -> list[str]:
    return _JOINT.split(name)


def _parts(name: str) -> list[str]:
    """Of the stem, without the polarisation."""
    parts = re.findall(r"[^\W_]+", PurePath(name).stem)
    return [part for part in parts if part.upper() not in POLARISATIONS]


def _is_tiff(name: str) -> bool:
    return name.lower().endswith(TIFF_SUFFIXES)


def _by_polarisation(names: Sequence[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in filter(_is_tiff, names):
        if found := find_polarisation(name):
            rest = re.sub(r"-00\d\.tiff$", "", name[found.end() :])  # ESA numbers a product's files
            groups[name[: found.start()], rest].append(name)
    return [
        sorted(group, key=lambda name: POLARISATIONS.index(polarisation_of(name) or "")) for group in groups.values()
    ]


def _is_auxiliary_to(name: str, product: str) -> bool:
    own, shared = _parts(name), _parts(product)
    extra = [part for part in own if part not in shared]
    marks = [part for part in extra if part.isalpha() and is_auxiliary(part)]
    if not marks:
        return False
    if polarisation_of(name):  # such as a_VV_mask.tif
        return own[: len(shared)] == shared and bool(shared or find_polarisation(name[:3]))
    is_related = own[:1] == shared[:1] or bool(find_polarisation(product[:3]))
    return is_related or all(part in marks or part.lower() in _FILLERS for part in extra)


def is_auxiliary_folder(name: str) -> bool:
    return name.isalpha() and is_auxiliary(name)


def group_files(names: Sequence[str]) -> list[list[str]]:
    """The files of each scene among one folder's images. A product's auxiliary and browse files are left out."""
    groups = _by_polarisation(names)
    products = [group[0] for group in groups]
    stems = {tuple(_parts(product)) for product in products}

    def is_companion(name: str) -> bool:
        if not _is_tiff(name) and tuple(_parts(name)) in stems:
            return True
        return any(map(is_auxiliary, _parts(name))) and any(_is_auxiliary_to(name, product) for product in products)

    grouped = {name for group in groups for name in group}
    scenes = groups + [[name] for name in names if name not in grouped]
    return sorted(scene for scene in scenes if not (products and is_companion(scene[0])))
