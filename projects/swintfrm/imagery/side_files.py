"""A position from the files beside an image: a world file with its .prj, or GDAL's .aux.xml.

They are parsed here, because GDAL would follow the other files and URLs that they can name.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree

MAX_SIDE_FILE_BYTES = 4_000_000
_EPSG_CODE = re.compile(r'(?:EPSG:(\d+)|.*\b(?:AUTHORITY|ID)\["EPSG", ?"?(\d+)"?\]\s*\])', re.IGNORECASE | re.DOTALL)
_NAMES_A_FILE = re.compile(r'=|EXTENSION|FILE|GRIDS|"PROJ\b', re.IGNORECASE)


class SideFiles(NamedTuple):
    transform: tuple[float, ...] | None = None
    """In GDAL's order, from pixel corners."""
    crs: str | None = None
    """An EPSG code, or WKT that names no file."""
    source: str = ""
    """The name of the file that has the transform."""
    problem: str = ""
    """Why a side file cannot be used. The image is then searched without a position."""


def _beside(image: Path, *suffixes: str) -> Path | None:
    spellings = (spelling for suffix in suffixes for spelling in (suffix.lower(), suffix.upper(), suffix))
    # As text: every image is asked about, and making a Path of each name would take 6% of a call.
    names = (str(image).removesuffix(image.suffix) + spelling for spelling in dict.fromkeys(spellings))
    return next(map(Path, filter(os.path.isfile, names)), None)


def side_paths(image: Path) -> tuple[Path | None, Path | None, Path | None]:
    """The world file, the .prj and the .aux.xml."""
    suffix = image.suffix
    world = _beside(image, f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld")
    return world, _beside(image, ".prj"), _beside(image, f"{suffix}.aux.xml")


def _read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_SIDE_FILE_BYTES:
        raise ValueError(f"{path.name} is larger than the limit of {MAX_SIDE_FILE_BYTES // 10**6} MB")
    return path.read_bytes()


def _read_text(path: Path) -> str:
    return _read_bytes(path).decode("utf-8-sig", "replace")


def _six_numbers(path: Path, words: list[str]) -> tuple[float, ...]:
    try:
        a, b, c, d, e, f = map(float, words)
    except ValueError as error:
        raise ValueError(f"{path.name} does not hold the six numbers of a position") from error
    return a, b, c, d, e, f


def _read_world_file(path: Path) -> tuple[float, ...]:
    x_right, y_right, x_down, y_down, x, y = _six_numbers(path, _read_text(path).replace(",", ".").split()[:6])
    # A world file gives the first pixel's centre.
    return x - (x_right + x_down) / 2, x_right, x_down, y - (y_right + y_down) / 2, y_right, y_down


def _safe_crs(path: Path, text: str) -> str:
    if found := _EPSG_CODE.fullmatch(text):
        return f"EPSG:{found[1] or found[2]}"
    if not re.match(r"\w+\[", text) or _NAMES_A_FILE.search(text):
        raise ValueError(f"{path.name} must hold an EPSG code, or WKT that has no PROJ string and names no file")
    return text


def _read_aux(path: Path) -> SideFiles:
    try:
        root = ElementTree.fromstring(_read_bytes(path))
    except (ParseError, ValueError, LookupError) as error:
        raise ValueError(f"{path.name} is not plain XML") from error
    numbers, crs = (root.findtext(tag, "").strip() for tag in ("GeoTransform", "SRS"))
    transform = _six_numbers(path, numbers.split(",")) if numbers else None
    return SideFiles(transform, _safe_crs(path, crs) if crs else None, path.name)


def _read_all(image: Path) -> SideFiles:
    world, prj, aux = side_paths(image)
    found = _read_aux(aux) if aux else SideFiles()
    if world and not found.transform:
        found = found._replace(transform=_read_world_file(world), source=world.name)
    if prj and not found.crs:
        found = found._replace(crs=_safe_crs(prj, _read_text(prj).strip()))
    return found


def read_side_files(image: Path) -> SideFiles:
    try:
        return _read_all(image)
    except (OSError, ValueError) as error:
        return SideFiles(problem=str(error))
