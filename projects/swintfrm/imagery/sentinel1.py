"""What a Sentinel-1 GRD product (.SAFE, or its zip) says about its measurement files."""

import zipfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, ParseError

import cv2
import numpy as np
from defusedxml import ElementTree

from mmship.errors import UserError
from swintfrm.imagery.windows import Locator

MAX_ANNOTATION_BYTES = 64_000_000


@dataclass(frozen=True)
class Calibration:
    """The sigma-nought table: digital numbers divided by it are calibrated amplitude."""

    lines: np.ndarray
    pixels: np.ndarray
    values: np.ndarray

    def over(self, left: int, top: int, width: int, height: int) -> np.ndarray:
        """The table is smooth, so it is interpolated on a coarse grid and enlarged."""
        columns, rows = (start + (np.arange(32) + 0.5) * size / 32 for start, size in ((left, width), (top, height)))
        across = np.array([np.interp(columns, self.pixels, vector) for vector in self.values])
        coarse = np.array([np.interp(rows, self.lines, column) for column in across.T], np.float32).T
        return cv2.resize(coarse, (width, height))


@dataclass(frozen=True)
class Product:
    measurements: dict[str, Calibration | None]
    """By file name within the product."""
    size: tuple[int, int]
    locate: Locator
    locate_inland: Locator | None
    times: tuple[datetime, datetime]
    """Of the first and the last line."""


def _numbers(element: Element, tag: str) -> np.ndarray:
    return np.array([(found.text or "").split() for found in element.iterfind(tag)], float)


def _read_xml(file: Path | zipfile.Path) -> Element:
    with file.open("rb") as stream:
        return ElementTree.fromstring(stream.read(MAX_ANNOTATION_BYTES))


def _read_calibration(file: Path | zipfile.Path) -> Calibration | None:
    if not file.is_file():
        return None
    table = _read_xml(file)
    lines, pixels, values = (_numbers(table, f".//calibrationVector/{tag}") for tag in ("line", "pixel", "sigmaNought"))
    return Calibration(lines[:, 0], pixels[0], values)


def _times(element: Element, tag: str) -> np.ndarray:
    return np.array([found.text for found in element.iterfind(tag)], "datetime64[us]")


def _columns(element: Element, record: str, *tags: str) -> np.ndarray:
    return np.hstack([_numbers(element, f".//{record}/{tag}") for tag in tags])


def _read_locators(annotation: Element) -> tuple[Locator, Locator | None]:
    """For points at sea level, and on inland water."""
    from swintfrm.imagery.locate import control_point_locator  # both are slow to import
    from swintfrm.imagery.orbit import RadarGeometry

    if annotation.find(".//orbit") is None:  # a trimmed annotation: its grid is all that there is
        grid = _columns(annotation, "geolocationGridPoint", "pixel", "line", "longitude", "latitude")
        return control_point_locator(grid[:, :2] + 0.5, grid[:, 2:]), None  # the grid counts pixel centres
    start, second = _times(annotation, ".//productFirstLineUtcTime")[0], np.timedelta64(1, "s")
    line_seconds, pixel_metres = _columns(annotation, "imageInformation", "azimuthTimeInterval", "rangePixelSpacing")[0]
    geometry = RadarGeometry(
        line_seconds,
        pixel_metres,
        (_times(annotation, ".//orbit/time") - start) / second,
        _columns(annotation, "orbit/position", "x", "y", "z"),
        (_times(annotation, ".//coordinateConversion/azimuthTime") - start) / second,
        _numbers(annotation, ".//coordinateConversion/grsrCoefficients"),
        _columns(annotation, "geolocationGridPoint", "pixel", "line", "height"),
    )
    return geometry.locate, geometry.locate_inland


def _read_product(path: Path, root: Path | zipfile.Path, names: list[str]) -> Product:
    # ESA's names are like s1a-iw-grd-vv-...tiff, and those of cloud copies like iw-vv.tiff.
    measurements = sorted(name for name in names if name.lower().endswith((".tiff", ".tif")))
    if not measurements:
        raise UserError(f"{path}: has no Sentinel-1 GRD measurement files (measurement/*.tiff)")
    folder = root / str(PurePosixPath(measurements[0]).parent.parent / "annotation")
    annotation = _read_xml(folder / f"{PurePosixPath(measurements[0]).stem}.xml")
    if (kind := annotation.findtext(".//productType", "GRD")) != "GRD":
        raise UserError(f"{path}: is an {kind} product; use a GRD product")
    width, height, first, last = (
        annotation.findtext(f".//imageInformation/{tag}", "")
        for tag in ("numberOfSamples", "numberOfLines", "productFirstLineUtcTime", "productLastLineUtcTime")
    )
    return Product(
        {
            name: _read_calibration(folder / f"calibration/calibration-{PurePosixPath(name).stem}.xml")
            for name in measurements
        },
        (int(width), int(height)),
        *_read_locators(annotation),
        (datetime.fromisoformat(first), datetime.fromisoformat(last)),
    )


def read_product(path: Path) -> Product:
    try:
        if path.is_dir():
            return _read_product(path, path, [f"measurement/{file.name}" for file in path.glob("measurement/[!.]*")])
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if PurePosixPath(name).match("measurement/[!.]*")]
            return _read_product(path, zipfile.Path(archive), names)
    except UserError:
        raise
    except (OSError, ValueError, IndexError, ParseError, zipfile.BadZipFile) as error:
        raise UserError(f"{path}: not a whole Sentinel-1 product: {error}") from error
