"""Finds the images and products in a folder, and tells what kind each is."""

import re
from collections.abc import Iterator
from pathlib import Path

from mmship.errors import UserError
from swintfrm.imagery.pictures import picture_size

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp")
PICTURE_SUFFIX = ".ships.png"
_LARGEST_SINGLE_PASS = 2048 * 2048


def is_tiff(path: Path) -> bool:
    return path.suffix.lower() in (".tif", ".tiff")


def is_product(path: Path) -> bool:
    """A Sentinel-1 .SAFE folder or zip."""
    return path.suffix.lower() in (".safe", ".zip") or (path / "manifest.safe").is_file()


def is_scene(path: Path) -> bool:
    """Whether it has a position or two polarisations, or is too large for one pass of the network."""
    if is_product(path):
        return True
    try:
        if is_tiff(path):
            from swintfrm.imagery.geotiff import data_bands, is_georeferenced, open_tiff  # slow to import

            with open_tiff(path) as dataset:
                is_dual = len(data_bands(dataset)) == 2 and dataset.dtypes[0] != "uint8"
                return is_georeferenced(dataset) or is_dual or needs_tiles(dataset.width, dataset.height)
        return needs_tiles(*image_size(path))
    except UserError:
        return False  # reading it will report the cause


def needs_tiles(width: int, height: int) -> bool:
    return width * height > _LARGEST_SINGLE_PASS


def _inputs_below(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir():
            if path.suffix.lower() == ".safe":
                yield path
            elif not path.is_symlink() and not path.name.endswith("_GT"):  # SSDD's copies with boxes drawn in
                yield from _inputs_below(path)
        elif re.fullmatch(r"S1.*\.zip", path.name, re.IGNORECASE) or (
            path.suffix.lower() in IMAGE_SUFFIXES and not path.name.endswith(PICTURE_SUFFIX)
        ):
            yield path


def list_images(given: str) -> list[str]:
    """A file or product as it was given, or those in a folder and the folders below it, in name order."""
    path = Path(given)
    if not path.exists():
        raise UserError(f"{given}: no such file or folder")
    if path.is_file() or is_product(path):
        return [given]
    if not (inside := [f"{given.rstrip('/')}/{found.relative_to(path)}" for found in _inputs_below(path)]):
        raise UserError(f"{given}: holds no images ({', '.join(IMAGE_SUFFIXES)}) or Sentinel-1 products")
    return inside


def image_size(path: Path) -> tuple[int, int]:
    """Width and height, from the header alone."""
    if is_tiff(path):
        from swintfrm.imagery.geotiff import open_tiff

        with open_tiff(path) as dataset:
            return dataset.width, dataset.height
    return picture_size(path)
