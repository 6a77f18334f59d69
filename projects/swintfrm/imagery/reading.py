"""A whole image as the 8-bit pixels that detectors take. Training, testing and detection all read it here.

Radar values go through the same `Raster` and `SceneScaling` as a scene's tiles do.
"""

from pathlib import Path

import cv2
import numpy as np

from mmship.errors import UserError
from swintfrm.imagery.inputs import is_tiff, may_have_position
from swintfrm.imagery.pictures import decode_picture, refuse_if_huge
from swintfrm.imagery.radiometry import widening_step
from swintfrm.imagery.raster import Raster, array_raster
from swintfrm.imagery.scaling import SceneScaling
from swintfrm.imagery.windows import Window


def _whole(raster: Raster, form: str | None, strict_name: str = "") -> np.ndarray:
    scaling = SceneScaling(raster, form)
    if strict_name:
        scaling.refuse_if_implausible(strict_name)
    return scaling.grey(Window(0, 0, raster.width, raster.height))


def read_image(path: Path, channels: int = 1, form: str | None = None, strict: bool = False) -> np.ndarray:
    """uint8 pixels: (height, width) grey, or (height, width, 3) BGR as MMDetection reads them.

    `strict` refuses values that are no radar's picture. A labelled set may well have a blank tile.
    """
    strict_name = str(path) if strict else ""
    if may_have_position(path):
        from swintfrm.imagery.opening import is_plain_picture, open_raster  # GDAL is slow to import

        if form or not (is_tiff(path) and is_plain_picture(path)):
            with open_raster(path) as raster:
                refuse_if_huge(path, raster.width, raster.height)
                return as_image(_whole(raster, form, strict_name), channels)
    return as_image(decode_picture(path, channels), channels, form, strict_name)


def as_image(pixels: np.ndarray, channels: int = 1, form: str | None = None, strict_name: str = "") -> np.ndarray:
    """A grey, BGR or BGRA array of any number type, in the form that `read_image` gives.

    With a `strict_name`, values that are no radar's picture are refused under that name.
    """
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))):
        raise UserError(f"an image array must be (height, width) or (height, width, 3), not {pixels.shape}")
    if pixels.ndim == 3:
        colour = pixels[..., :3]
        if form is None and colour.dtype != np.uint8 and (step := widening_step(colour)):
            colour = (colour / np.float32(step)).round().astype(np.uint8)
        if form is None and colour.dtype == np.uint8:
            colour = np.ascontiguousarray(colour)
            return cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY) if channels == 1 else colour
        pixels = colour.mean(2, np.float32)
    grey = pixels if pixels.dtype == np.uint8 and form is None else _whole(array_raster(pixels), form, strict_name)
    return grey if channels == 1 else cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
