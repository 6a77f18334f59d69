"""A first look at a source: pictures of a few scans from all along it."""

import math
from pathlib import Path

from empvit.contours.recipe import Recipe
from empvit.tracking.boats import SHORTEST_STREAM, moving_boats, still_boat
from empvit.tracking.sample import Sample
from empvit.tracking.site import Site

PICTURE_PATTERN = "scan_*.png"
_PICTURES = 8


def save_survey(sample: Sample, site: Site, source: str, folder: Path) -> None:
    """Scans with a passing boat, if there are any."""
    from empvit.pictures.stages import save_scan_picture  # matplotlib is slow to import

    scans = sample.scans
    boats = moving_boats(list(scans.values()), site, Recipe.gap) if len(scans) >= SHORTEST_STREAM else []
    moving = {index: boat for index, boat in zip(scans, boats, strict=False) if boat is not None}
    chosen = list(moving or scans)
    for index in chosen[:: math.ceil(len(chosen) / _PICTURES)]:
        boat = moving[index] if moving else still_boat(scans[index], site, Recipe.gap)
        path = folder / PICTURE_PATTERN.replace("*", f"{index:06}")
        save_scan_picture(scans[index], boat, f"{source}, scan {index}", path)
