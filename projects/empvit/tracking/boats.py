"""Finds the one boat in a view, with or without a site file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from empvit.scans.scan import Scan
from empvit.scans.sources import ReadOptions, read_scans
from empvit.tracking.clusters import MIN_POINTS, cut_boats, is_enclosed
from empvit.tracking.site import Site, nearest_by_direction
from mmship.errors import UserError

SHORTEST_STREAM = 10
"""Fewer scans than this are a still picture: they show no background and no passing."""
_TAKES = 8


def still_boat(scan: Scan, site: Site, gap: float) -> np.ndarray | None:
    """The largest thing of a boat's size in one scan."""
    foreground = site.foreground(scan.points)
    if site.background_m is None and is_enclosed(foreground):
        return None
    return next(iter(cut_boats(foreground, gap)), None)


def moving_boats(scans: Sequence[Scan], site: Site, gap: float) -> list[np.ndarray | None]:
    """The largest thing of a boat's size in each scan that is not scenery, which is learned if the site has none."""
    if site.background_m is None:
        site = site.with_background(nearest_by_direction(scan.points) for scan in scans)
    return [still_boat(scan, site, gap) for scan in scans]


def require_points(source: str | Path, scans: Sequence[Scan]) -> None:
    most = max(len(scan.points) for scan in scans)
    if 0 < most < MIN_POINTS and len(scans) < SHORTEST_STREAM:
        raise UserError(f"{source}: has only {most} points, and a boat's shape needs {MIN_POINTS}")


def boat_in_view(scans: Sequence[Scan], site: Site, gap: float) -> list[np.ndarray]:
    """Up to eight takes of the one boat in a view, passing or lying still; the fullest first."""
    takes = []
    if len(scans) >= SHORTEST_STREAM:
        takes = [boat for boat in moving_boats(scans, site, gap) if boat is not None]
    if len(takes) < SHORTEST_STREAM / 2:
        still = (still_boat(scan, site, gap) for scan in scans[:: -(-len(scans) // _TAKES)])
        takes = [boat for boat in still if boat is not None]
    return sorted(takes[:: max(-(-len(takes) // _TAKES), 1)], key=len, reverse=True)


def read_view(path: Path, options: ReadOptions | None = None) -> list[Scan]:
    scans = list(read_scans(path, options))
    require_points(path, scans)
    return scans
