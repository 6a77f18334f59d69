"""Simulated passings of a known kind, as the tracker finds them."""

import zlib
from collections.abc import Callable, Iterator

import numpy as np

from empvit.simulator.drive_by import WINDOW_DEG, drive_by
from empvit.simulator.hulls import HULLS, Rng, clutter_outline, hull_outline
from empvit.simulator.vessels import random_hull
from empvit.tracking.passings import Passing
from empvit.tracking.site import Site
from empvit.tracking.watch import watch

CLUTTER = "clutter"


def known_outline(kind: str, rng: Rng) -> np.ndarray:
    """Of a kind that the simulator has."""
    if kind == CLUTTER:
        return clutter_outline(rng)
    return hull_outline(kind, rng) if kind in HULLS else random_hull(rng, kind).outline


def passings_of(
    kind: str, count: int, seed: int, outline_of: Callable[[str, Rng], np.ndarray] = known_outline
) -> Iterator[Passing]:
    """Each is another boat. One that the tracker does not log exactly once, such as small clutter, is drawn again."""
    rng = np.random.default_rng([seed, zlib.crc32(kind.encode())])
    while count:
        passings = list(watch(drive_by(outline_of(kind, rng), rng), Site(angle_deg=WINDOW_DEG)))
        if len(passings) == 1:
            count -= 1
            yield passings[0]
