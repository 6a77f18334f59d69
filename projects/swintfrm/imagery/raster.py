"""A scene of any format, read in windows."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from swintfrm.imagery.sentinel1 import Calibration
from swintfrm.imagery.windows import Locator, Window


@dataclass(frozen=True)
class Band:
    read: Callable[[Window], np.ndarray]
    nodata: float | None = None
    form: str | None = None
    """Amplitude, intensity or dB, where the file says so."""
    calibration: Calibration | None = None
    name: str = ""
    """The band's description, or what tells its file from the product's others."""


@dataclass(frozen=True)
class Raster:
    width: int
    height: int
    bands: list[Band]
    locate: Locator | None = None
    times: tuple[datetime, datetime] | None = None
    """UTC, of the first and the last row."""
    spacing: tuple[float, float] | None = None
    """Metres a pixel in x and y, where a file gives them without a position on Earth."""
    note: str = ""
    """What the user should know about the position."""
    locate_inland: Locator | None = None
    """For a lake or a river, if `locate` is only for sea level."""

    def time_of(self, row: float) -> str | None:
        if self.times is None:
            return None
        time = self.times[0] + (self.times[1] - self.times[0]) * (row / self.height)
        return f"{time.isoformat(timespec='seconds')}Z"


def array_raster(pixels: np.ndarray) -> Raster:
    return Raster(pixels.shape[1], pixels.shape[0], [Band(lambda at: pixels[at.top : at.bottom, at.left : at.right])])
