"""A first look at a source: pictures of a few scans from all along it."""

from pathlib import Path

from empvit.contours.recipe import Recipe
from empvit.scans.scan import Scan
from empvit.tracking.boats import SHORTEST_STREAM, logged_boats, still_boat
from empvit.tracking.site import Site

PICTURE_PATTERN = "scan_*.png"
_KEPT, _PICTURES = 256, 8


class Survey:
    """Keeps an evenly spaced sample of any number of scans."""

    def __init__(self) -> None:
        self.scans: dict[int, Scan] = {}
        self._count, self._every = 0, 1

    def add(self, scan: Scan) -> None:
        if self._count % self._every == 0:
            self.scans[self._count] = scan
        self._count += 1
        if len(self.scans) > _KEPT:
            self._every *= 2
            self.scans = {index: kept for index, kept in self.scans.items() if index % self._every == 0}

    def save_pictures(self, site: Site, source: str, folder: Path) -> None:
        """Scans with a passing boat, if there are any."""
        from empvit.pictures.stages import save_scan_picture  # matplotlib is slow to import

        sightings = logged_boats(self.scans.values(), site, Recipe.gap) if len(self.scans) >= SHORTEST_STREAM else []
        moving = {index: boats[0] for index, (_, boats) in zip(self.scans, sightings, strict=False) if boats}
        chosen = list(moving or self.scans)
        for index in chosen[:: -(-len(chosen) // _PICTURES)]:
            boat = moving[index] if moving else still_boat(self.scans[index], site, Recipe.gap)
            path = folder / PICTURE_PATTERN.replace("*", f"{index:06}")
            save_scan_picture(self.scans[index], boat, f"{source}, scan {index}", path)
