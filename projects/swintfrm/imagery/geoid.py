"""The height of mean sea level above the WGS 84 ellipsoid.

egm96.png is the EGM96 geoid of NASA and NIMA, which is in the public domain. A pixel is the height in whole metres plus
128. There are four to a degree, from the North Pole and from 180 degrees west.
"""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates

_PER_DEGREE, _GREY_OF_ZERO = 4, 128


@cache
def _heights() -> np.ndarray:
    with Image.open(Path(__file__).with_name("egm96.png")) as picture:
        return np.asarray(picture, np.int16) - _GREY_OF_ZERO


def sea_height(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """In metres."""
    places = np.array([90 - lat, lon + 180]) * _PER_DEGREE
    return map_coordinates(_heights(), places, float, order=1, mode="grid-wrap")
