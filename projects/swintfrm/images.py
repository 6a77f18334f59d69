"""Finds image files, and reads them as the 8-bit pixels that the detectors are trained on."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from mmship.errors import UserError
from swintfrm.radiometry import to_8_bit

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp")
PICTURE_SUFFIX = ".ships.png"
MAX_PIXELS = 500_000_000
"""Of an image that is read whole. A TIFF scene is read in windows, and may be larger."""
_LARGEST_SINGLE_PASS = 2048 * 2048

Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS)


def is_tiff(path: Path) -> bool:
    return path.suffix.lower() in (".tif", ".tiff")


def is_product(path: Path) -> bool:
    """A Sentinel-1 .SAFE folder or zip."""
    return path.suffix.lower() in (".safe", ".zip") or (path / "manifest.safe").is_file()


def is_scene(path: Path) -> bool:
    """Whether it has a position, or is too large for one pass of the network."""
    if is_product(path):
        return True
    try:
        if is_tiff(path):
            from swintfrm.geotiff import is_georeferenced, open_tiff  # slow to import

            with open_tiff(path) as dataset:
                return is_georeferenced(dataset) or needs_tiles(dataset.width, dataset.height)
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


def _refuse_if_huge(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UserError(f"{path}: larger than the limit of {MAX_PIXELS // 10**6} megapixels")


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=("JPEG", "PNG", "TIFF", "BMP")) as image:
            _refuse_if_huge(path, *image.size)
            yield image
    except Image.DecompressionBombError:
        _refuse_if_huge(path, MAX_PIXELS, 2)
    except UnidentifiedImageError as error:
        raise UserError(f"{path}: not a readable JPEG, PNG, TIFF or BMP image") from error
    except (OSError, SyntaxError) as error:
        raise UserError(f"{path}: cannot read this image: {error}") from error


def image_size(path: Path) -> tuple[int, int]:
    """Width and height, from the header alone."""
    if is_tiff(path):
        from swintfrm.geotiff import open_tiff

        with open_tiff(path) as dataset:
            return dataset.width, dataset.height
    with _opened(path) as image:
        return image.size


def _read_deep_tiff(path: Path, form: str | None) -> np.ndarray | None:
    """Radar values, scaled as a scene's are. None for a picture, which Pillow knows more kinds of."""
    from swintfrm.geotiff import data_bands, open_tiff

    with open_tiff(path) as dataset:
        if dataset.dtypes[0] == "uint8" and form is None:
            return None
        _refuse_if_huge(path, dataset.width, dataset.height)
        planes = dataset.read(data_bands(dataset)[:2], masked=True).filled(0)
    return np.sqrt(np.mean([to_8_bit(plane, form) ** np.float32(2) for plane in planes], 0)).round().astype(np.uint8)


def read_image(path: Path, channels: int = 1, form: str | None = None) -> np.ndarray:
    """uint8 pixels: (height, width) grey, or (height, width, 3) BGR as MMDetection reads them."""
    if is_tiff(path) and (grey := _read_deep_tiff(path, form)) is not None:
        return as_image(grey, channels)
    with _opened(path) as image:
        if image.mode.startswith(("I", "F")):
            return as_image(np.asarray(image), channels, form)
        if channels == 1:
            image.draft("L", None)  # a JPEG then decodes only its brightness
            return as_image(np.asarray(image.convert("L")), 1, form)
        return as_image(np.asarray(image.convert("RGB"))[..., ::-1], 3, form)


def as_image(pixels: np.ndarray, channels: int = 1, form: str | None = None) -> np.ndarray:
    """A grey, BGR or BGRA array of any number type, in the form that `read_image` gives."""
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))):
        raise UserError(f"an image array must be (height, width) or (height, width, 3), not {pixels.shape}")
    if pixels.ndim == 2:
        grey = to_8_bit(pixels, form)
        return grey if channels == 1 else cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    colour = np.ascontiguousarray(to_8_bit(pixels[..., :3], form))
    return cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY) if channels == 1 else colour
