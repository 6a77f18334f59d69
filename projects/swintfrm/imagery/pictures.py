"""Decodes JPEG, PNG, BMP and plain 8-bit TIFF files, with Pillow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from mmship.errors import UserError

MAX_PIXELS = 500_000_000
"""Of an image that is read whole. A TIFF scene is read in windows, and may be larger."""

Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS)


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


def picture_size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        return image.size


def decode_picture(path: Path, channels: int = 1) -> np.ndarray:
    """uint8 grey or BGR. A file of more than 8 bits gives its own values, in one channel."""
    with _opened(path) as image:
        if image.mode.startswith(("I", "F")):
            return np.asarray(image)
        if channels == 1:
            image.draft("L", None)  # a JPEG then decodes only its brightness
            return np.asarray(image.convert("L"))
        return np.asarray(image.convert("RGB"))[..., ::-1]
