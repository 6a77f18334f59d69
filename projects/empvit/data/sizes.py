"""The sizes that each class comes in. The network judges only shape, and takes a kayak for a slim wooden boat."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from empvit.contours.clean import drop_isolated_points
from empvit.contours.recipe import Recipe, Sizes
from empvit.data.boats import Boat, read_boats, site_of
from empvit.data.clip import Clip
from empvit.tracking.boats import boat_in_view
from empvit.tracking.site import Site

# Factors beyond the smallest and the largest boat of a class. A beam is measured less exactly than a length.
_MARGINS = {"length_m": 1.15, "beam_m": 1.5}
_FEW_BOATS = 1.5  # over their number, is added to the factor: a few boats show only part of their class's range


def size_of_clip(clip: Clip) -> dict[str, float]:
    return {"length_m": clip.length_m, "beam_m": clip.beam_m}


def length_in_views(views: Iterable[np.ndarray], isolation: float) -> float:
    """From end to end of the longest view. The boat may be longer, but not shorter."""
    cleaned = (drop_isolated_points(points, isolation) for points in views)
    return max((float(np.hypot(*(points[-1] - points[0]))) for points in cleaned if len(points)), default=0.0)


def _size_of_boat(boat: Boat, site: Site, recipe: Recipe) -> dict[str, float]:
    if measured := [size_of_clip(clip) for clip in boat.read_clips()]:
        return {name: float(np.median([size[name] for size in measured])) for name in _MARGINS}
    takes = [take for scans in boat.read_views() for take in boat_in_view(scans, site, recipe.gap)]
    return {"length_m": length_in_views(takes, recipe.isolation)} if takes else {}


def class_sizes(roots: Sequence[Path], split_seed: int, recipe: Recipe) -> Sizes:
    """From the training part of the sets."""
    measured: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for root in roots:
        site = site_of(root)
        for boat in read_boats(root, "train", split_seed):
            for name, metres in _size_of_boat(boat, site, recipe).items():
                measured[boat.label][name].append(metres)
    return {
        label: {name: _with_margin(values, _MARGINS[name]) for name, values in sizes.items()}
        for label, sizes in measured.items()
    }


def _with_margin(values: Sequence[float], margin: float) -> list[float]:
    margin += _FEW_BOATS / len(values)
    return [round(min(values) / margin, 2), round(max(values) * margin, 2)]


def fits(limits: Mapping[str, Sequence[float]], size: Mapping[str, float], may_be_larger: bool = False) -> bool:
    """Whether a boat's size is within one class's limits, as far as both are known."""
    return all(
        size[name] <= high and (may_be_larger or low <= size[name])
        for name, (low, high) in limits.items()
        if name in size
    )
