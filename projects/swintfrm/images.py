"""Reads image files as the 8-bit pixels that the detectors are trained on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from mmship.errors import UserError

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp")
MAX_PIXELS = 64_000_000
_SEA_GREY = 25  # about the median of SSDD's open sea


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=("JPEG", "PNG", "TIFF", "BMP")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError as error:
        raise UserError(f"{path}: larger than the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        raise UserError(f"{path}: not a readable JPEG, PNG, TIFF or BMP image") from error
    except (OSError, SyntaxError) as error:
        raise UserError(f"{path}: cannot read this image: {error}") from error


def image_size(path: Path) -> tuple[int, int]:
    """Width and height, from the header alone."""
    with _opened(path) as image:
        return image.size


def read_image(path: Path, channels: int = 1) -> np.ndarray:
    """uint8 pixels: (height, width) grey, or (height, width, 3) BGR as MMDetection reads them."""
    with _opened(path) as image:
        if image.mode.startswith(("I", "F")):
            return as_image(np.asarray(image), channels)
        if channels == 1:
            image.draft("L", None)  # a JPEG then decodes only its brightness
            return np.asarray(image.convert("L"))
        return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)


def as_image(pixels: np.ndarray, channels: int = 1) -> np.ndarray:
    """A grey, BGR or BGRA array of any number type, in the form that `read_image` gives."""
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))):
        raise UserError(f"an image array must be (height, width) or (height, width, 3), not {pixels.shape}")
    if pixels.ndim == 2:
        grey = to_8_bit(pixels)
        return grey if channels == 1 else cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    colour = np.ascontiguousarray(to_8_bit(pixels[..., :3]))
    return cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY) if channels == 1 else colour


def to_8_bit(pixels: np.ndarray) -> np.ndarray:
    """Undo the widening of an 8-bit picture; scale true radar values so that the sea is dark grey."""
    if pixels.dtype == np.uint8:
        return pixels
    values = np.nan_to_num(pixels.astype(np.float32), nan=0, posinf=0, neginf=0)
    for step in (1, 257, 256, 16, 1 / 255):
        levels = values / step
        if levels.min() >= 0 and levels.max() < 255.5 and np.abs(levels - levels.round()).max() < 1e-3:
            return levels.round().astype(np.uint8)
    valid = values != 0
    if values.min() < 0:  # decibels
        values = np.where(valid, 10 ** (values / 20), 0)
    return (values * (_SEA_GREY / np.median(values[valid]))).clip(0, 255).round().astype(np.uint8)
