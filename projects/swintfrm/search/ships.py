"""From the boxes in a scene's tiles to its ships: merged, on water, measured and located."""

import math
from collections.abc import Callable, Sequence
from itertools import compress

import cv2
import numpy as np

from swintfrm.imagery.locate import ground_steps
from swintfrm.imagery.windows import Locator, Window, tile_grid
from swintfrm.results.detections import Detections
from swintfrm.results.findings import LONGEST_SHIP, Findings, Location
from swintfrm.search.inland_water import cell_centres, is_afloat, water_cells
from swintfrm.search.land import Land
from swintfrm.search.measure import measure_ship
from swintfrm.search.merging import merge_tiles
from swintfrm.search.scene import Look, Placement, Scene

_PREVIEW_SIDE, _PREVIEW_WINDOW = 1600, 1024
_BANKS_REACH = 104  # pixels around a ship in which to look for the banks of its river
_ESTUARY_METRES = 2000  # water this near the coast is taken to be at sea level


def ships_in(scene: Scene, name: str, looks: Sequence[Look], tiles: Sequence[tuple[Placement, Detections]]) -> Findings:
    raster = scene.raster
    placed = [(place.window, found._replace(boxes=place.to_scene(found.boxes)).with_area()) for place, found in tiles]
    found = merge_tiles(placed, raster.width, raster.height, scene.overlap)
    searched, windows = {window for window, _ in placed}, {look.window for look in looks}
    notes = [scene.scaling.describe(), f"searched {len(searched)} of {len(windows)} tiles"]
    if land := scene.land:
        inland = np.array(_from_the_top(lambda box: _is_ashore(scene, land, box), found.boxes), bool)
        found = found.only(~inland)
        notes.append(f"left out {inland.sum()} on land")
    locations = None
    if locate := raster.locate:
        locations = locations_of(scene, found.boxes, locate)
        too_long = np.array([not location.is_possible for location in locations], bool)
        found, locations = found.only(~too_long), list(compress(locations, ~too_long))
        if too_long.any():
            notes.append(f"left out {too_long.sum()} longer than {LONGEST_SHIP} m")
    return Findings(name, found, raster.width, raster.height, "; ".join(notes), locations)


def _is_ashore(scene: Scene, land: Land, box: np.ndarray) -> bool:
    if not land.is_inland((box[:2] + box[2:]) / 2, scene.options.land_margin):
        return False
    if not land.includes_lakes:
        return True
    window = _around(scene, box, _BANKS_REACH)
    water = water_cells(scene.relative_amplitude(window))
    # The mapped sea does not count, or whatever stands on a quay would be afloat.
    water &= land.at(cell_centres(water) + window[:2]).reshape(water.shape)
    return not is_afloat(water, box - np.tile(window[:2], 2))


def locations_of(scene: Scene, boxes: np.ndarray, locate: Locator) -> list[Location]:
    return _from_the_top(lambda box: _location(scene, box, locate), boxes)


def add_pictures(scene: Scene, findings: Findings) -> None:
    """A chip of each ship, and a reduced copy of the scene."""
    findings.chips = _from_the_top(
        lambda box: scene.scaling.grey(_around(scene, box), follow_sea=False), findings.found.boxes
    )
    width, height = scene.raster.width, scene.raster.height
    factor = math.ceil(max(width, height) / _PREVIEW_SIDE)
    findings.picture = np.zeros((math.ceil(height / factor), math.ceil(width / factor)), np.uint8)
    for window in tile_grid(width, height, factor * math.ceil(_PREVIEW_WINDOW / factor), 0):
        left, top, right, bottom = (math.ceil(edge / factor) for edge in window)
        grey = scene.scaling.grey(window, follow_sea=False)
        small = cv2.resize(grey, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
        findings.picture[top:bottom, left:right] = small


def _from_the_top[Result](read: Callable[[np.ndarray], Result], boxes: np.ndarray) -> list[Result]:
    """Each box's result, in the boxes' order. They are read downwards, since a zipped file is slow backwards."""
    results = {index: read(boxes[index]) for index in np.argsort(boxes[:, 1])}
    return [results[index] for index in sorted(results)]


def _around(scene: Scene, box: np.ndarray, least_reach: int = 16) -> Window:
    centre, reach = (box[:2] + box[2:]) / 2, max((box[2:] - box[:2]).max(), least_reach)
    start, stop = (centre - reach).clip(0), np.minimum(centre + reach + 1, (scene.raster.width, scene.raster.height))
    return Window(*start.astype(int).tolist(), *stop.astype(int).tolist())


def _location(scene: Scene, box: np.ndarray, locate: Locator) -> Location:
    centre, window = (box[:2] + box[2:]) / 2, _around(scene, box)
    pixels = scene.scaling.grey(window) if scene.scaling.picture_step else scene.scaling.amplitude(window)
    shape = measure_ship(pixels, box - np.tile(window[:2], 2), ground_steps(locate, centre))
    if scene.raster.locate_inland and scene.land and scene.land.is_inland(centre, _ESTUARY_METRES):
        locate = scene.raster.locate_inland
    lon, lat = locate(centre[None])[0].tolist()
    length, width, heading = (round(value, 1) for value in shape)
    return Location(round(lon, 6), round(lat, 6), length, width, heading, scene.raster.time_of(centre[1]))
