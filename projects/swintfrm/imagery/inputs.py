"""Finds the images and products in a folder, and tells what kind each is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from mmship.errors import UserError
from swintfrm.imagery.names import polarisation_of
from swintfrm.imagery.pictures import picture_size
from swintfrm.imagery.products import TIFF_SUFFIXES, group_files, is_auxiliary_folder, join_names, split_names
from swintfrm.imagery.side_files import read_side_files

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp")
PICTURE_SUFFIX = ".ships.png"
_LARGEST_SINGLE_PASS = 2048 * 2048


def is_tiff(path: Path) -> bool:
    return path.suffix.lower() in TIFF_SUFFIXES


def is_product(path: Path) -> bool:
    """A Sentinel-1 product's folder, under any name, or a zip."""
    has_its_folders = (path / "measurement").is_dir() and (path / "annotation/calibration").is_dir()
    return path.suffix.lower() in (".safe", ".zip") or (path / "manifest.safe").is_file() or has_its_folders


def has_side_position(path: Path) -> bool:
    """Whether files beside an image say, or try to say, where it lies."""
    beside = read_side_files(path)
    return bool(beside.transform or beside.crs or beside.problem)


def may_have_position(path: Path) -> bool:
    """Whether `open_raster` could give an image a position, and so a zoom."""
    return is_tiff(path) or has_side_position(path)


def _tiff_is_scene(path: Path) -> bool:
    from swintfrm.imagery.geotiff import data_bands, is_georeferenced, open_tiff  # slow to import

    with open_tiff(path) as dataset:
        is_picture = dataset.dtypes[0] == "uint8" or dataset.colorinterp[0].name == "red"
        has_polarisations = len(data_bands(dataset)) > 1 and not is_picture
        return is_georeferenced(dataset) or has_polarisations or needs_tiles(dataset.width, dataset.height)


def is_scene(path: Path) -> bool:
    """Whether it has a position or several polarisations, or is too large for one pass of the network."""
    if is_product(path) or len(files_of(path)) > 1:
        return True
    try:
        return (_tiff_is_scene(path) if is_tiff(path) else needs_tiles(*image_size(path))) or has_side_position(path)
    except UserError:
        return False  # reading it will report the cause


def needs_tiles(width: int, height: int) -> bool:
    return width * height > _LARGEST_SINGLE_PASS


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.endswith(PICTURE_SUFFIX) and not path.is_dir()


def _share_a_grid(files: Sequence[Path]) -> bool:
    from swintfrm.imagery.geotiff import grid_of, open_tiff

    grids = []
    try:
        for file in files:
            with open_tiff(file) as dataset:
                grids.append(grid_of(dataset))
    except UserError:
        return False  # the damaged file is then reported, and the others are searched
    return all(grid == grids[0] for grid in grids)


def _scene_names(folder: Path, names: Sequence[str]) -> list[str]:
    scenes = []
    for group in group_files(names):
        is_one = len(group) > 1 and _share_a_grid([folder / name for name in group])
        scenes += [join_names(group)] if is_one else group
    return scenes


def _scenes_in(folder: Path) -> list[str]:
    return _scene_names(folder, [path.name for path in folder.glob("[!.]*") if _is_image(path)])


def _is_one_product(scenes: Sequence[str]) -> bool:
    return len(scenes) == 1 and len(split_names(scenes[0])) > 1


def files_of(path: Path) -> list[Path]:
    """The file for each polarisation of a scene that `list_images` named; of any other input, itself."""
    if path.is_file():
        return [path]
    if path.is_dir():
        scenes = [] if is_product(path) else _scenes_in(path)
        return [path / name for name in split_names(scenes[0])] if _is_one_product(scenes) else [path]
    return [path.parent / name for name in split_names(path.name)]


def _inputs_below(folder: Path) -> list[Path]:
    scenes = _scenes_in(folder)
    holds_product = any(is_tiff(Path(name)) and polarisation_of(name) for name in scenes)
    found = {folder / name: [folder / name] for name in scenes}
    for path in folder.glob("[!.]*"):
        if not path.is_dir():
            if re.fullmatch(r"S1.*\.zip", path.name, re.IGNORECASE):
                found[path] = [path]
        elif is_product(path):
            found[path] = [path]
        elif not (path.is_symlink() or path.name.endswith("_GT")):  # SSDD's copies with boxes drawn in
            is_part_of_product = holds_product and is_auxiliary_folder(path.name)
            found[path] = [] if is_part_of_product else _inputs_below(path)
    inputs = [path for key in sorted(found) for path in found[key]]
    return [folder] if len(inputs) == 1 and _is_one_product(scenes) else inputs


def list_images(given: str) -> list[str]:
    """A file or product as it was given, or those in a folder and the folders below it, in name order.

    A product with a file for each polarisation is named by its folder, or as `a_VV.tif+a_VH.tif` if it shares that.
    """
    path = Path(given)
    if not path.is_dir():
        if not all(file.exists() for file in files_of(path)):
            raise UserError(f"{given}: no such file or folder")
        return [given]
    if is_product(path):
        return [given]
    inside = [
        given if found == path else f"{given.rstrip('/')}/{found.relative_to(path)}" for found in _inputs_below(path)
    ]
    if not inside:
        raise UserError(f"{given}: holds no images ({', '.join(IMAGE_SUFFIXES)}) or Sentinel-1 products")
    return inside


def list_inputs(arguments: Sequence[str]) -> list[str]:
    """`list_images` of each. Files of one product are one scene here too, as when a shell has expanded `folder/*`."""
    by_folder = defaultdict[Path, dict[str, None]](dict)
    for given in arguments:
        if Path(given).is_file() and _is_image(Path(given)):
            by_folder[Path(given).parent][Path(given).name] = None
    scene_of: dict[Path, str | None] = {}
    for folder, names in by_folder.items():
        scene_of |= {folder / name: None for name in names}  # auxiliary files stay so
        scene_of |= {folder / name: scene for scene in _scene_names(folder, [*names]) for name in split_names(scene)}
    inputs = []
    for given in arguments:
        if Path(given) not in scene_of:
            inputs += list_images(given)
        elif scene := scene_of[Path(given)]:
            inputs.append(given.removesuffix(Path(given).name) + scene)
    return list(dict.fromkeys(inputs))


def image_size(path: Path) -> tuple[int, int]:
    """Width and height, from the header alone."""
    if is_tiff(path):
        from swintfrm.imagery.geotiff import open_tiff

        with open_tiff(path) as dataset:
            return dataset.width, dataset.height
    return picture_size(path)
