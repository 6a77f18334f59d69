"""Finds the boats in a source's scans, with or without a site file."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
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
_LEARNING_SCANS, _REMEMBERED_SCANS = 50, 3000

Sighting = tuple[Scan, list[np.ndarray]]
"""A scan, and the points of each boat in it."""


def still_boat(scan: Scan, site: Site, gap: float) -> np.ndarray | None:
    """The largest thing of a boat's size in one scan."""
    foreground = site.foreground(scan.points)
    if site.background_m is None and is_enclosed(foreground):
        return None
    return next(iter(cut_boats(foreground, gap)), None)


def moving_boats(
    scans: Iterable[Scan], site: Site, gap: float, learn_from: int = _LEARNING_SCANS
) -> Iterator[Sighting]:
    """Without a stored background, one is learned from the first `learn_from` scans and kept up to date."""
    scans, learning = iter(scans), site.background_m is None
    first = list(islice(scans, learn_from if learning else 0))
    sweeps = deque((nearest_by_direction(scan.points) for scan in first), _REMEMBERED_SCANS)
    if sweeps:
        site = site.with_background(sweeps)
    for index, scan in enumerate(chain(first, scans)):
        if learning and index >= len(first):
            sweeps.append(nearest_by_direction(scan.points))
            if index % _LEARNING_SCANS == 0:
                site = site.with_background(sweeps)
        yield scan, cut_boats(site.foreground(scan.points), gap)


def logged_boats(scans: Iterable[Scan], site: Site, gap: float) -> Iterator[Sighting]:
    """`moving_boats` for a file, where nobody waits and the background can be learned from far more scans."""
    return moving_boats(scans, site, gap, learn_from=_REMEMBERED_SCANS)


def require_points(source: str | Path, scans: Sequence[Scan]) -> None:
    most = max(len(scan.points) for scan in scans)
    if 0 < most < MIN_POINTS and len(scans) < SHORTEST_STREAM:
        raise UserError(f"{source}: has only {most} points, and a boat's shape needs {MIN_POINTS}")


def boat_in_view(scans: Sequence[Scan], site: Site, gap: float) -> list[np.ndarray]:
    """Up to eight takes of the one boat in a view, passing or lying still; the fullest first."""
    takes = []
    if len(scans) >= SHORTEST_STREAM:
        takes = [boats[0] for _, boats in logged_boats(scans, site, gap) if boats]
    if len(takes) < SHORTEST_STREAM / 2:
        still = (still_boat(scan, site, gap) for scan in scans[:: -(-len(scans) // _TAKES)])
        takes = [boat for boat in still if boat is not None]
    return sorted(takes[:: max(-(-len(takes) // _TAKES), 1)], key=len, reverse=True)


def read_view(path: Path, options: ReadOptions | None = None) -> list[Scan]:
    scans = list(read_scans(path, options))
    require_points(path, scans)
    return scans
