"""Decodes JPEG, PNG, BMP and plain 8-bit TIFF files, with Pillow, turned as their EXIF orientation says."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from mmship.errors import UserError

MAX_PIXELS = 500_000_000
"""Of an image that is read whole. A TIFF scene is read in windows, and may be larger."""

Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS)

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = (5, 6, 7, 8)
"""The orientations that swap width and height."""


def refuse_if_huge(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UserError(f"{path}: larger than the limit of {MAX_PIXELS // 10**6} megapixels")


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=("JPEG", "PNG", "TIFF", "BMP")) as image:
            refuse_if_huge(path, *image.size)
            yield image
    except Image.DecompressionBombError:
        refuse_if_huge(path, MAX_PIXELS, 2)
    except UnidentifiedImageError as error:
        raise UserError(f"{path}: not a readable JPEG, PNG, TIFF or BMP image") from error
    except (OSError, SyntaxError) as error:
        raise UserError(f"{path}: cannot read this image: {error}") from error


def _orientation(image: Image.Image) -> int:
    """The turn that is still to be made, or 1. Pillow turns a TIFF by itself."""
    if image.format != "TIFF":
        with suppress(SyntaxError, struct.error):  # viewers ignore broken EXIF data too
            # A PNG's own getexif would decode all the pixels.
            orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
            return orientation if orientation in _TURNS else 1
    return 1


def picture_orientation(path: Path) -> int:
    with _opened(path) as image:
        return _orientation(image)


def picture_size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        return (image.height, image.width) if _orientation(image) in SIDEWAYS else image.size


def decode_picture(path: Path, channels: int = 1) -> np.ndarray:
    """uint8 grey or BGR. A file of more than 8 bits gives its own values, in one channel."""
    with _opened(path) as image:
        if channels == 1:
            image.draft("L", None)  # a JPEG then decodes only its brightness
        if (orientation := _orientation(image)) in _TURNS:
            image = image.transpose(_TURNS[orientation])
        if image.mode.startswith(("I", "F")):
            return np.asarray(image)
        if channels == 1:
            return np.asarray(image.convert("L"))
        return np.asarray(image.convert("RGB"))[..., ::-1]
