"""A passing's outline as an SVG path of about a kilobyte."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_UNITS = 20  # to the metre; the page's template draws in the same units
_MOST_DOTS = 140
_CELLS_ALONG = 70
_SMALLEST_FRAME = (14, 4)  # metres


@dataclass(frozen=True, slots=True)
class Outline:
    path: str
    """A dot for each echo that is kept, seen from above, with the boat's middle at 0, 0 and its bow to the right."""
    width: int
    height: int
    """Of a frame around the boat's middle, in the path's units."""


def outline_of(outlines: Sequence[np.ndarray], length_m: float) -> Outline:
    """From `Passing.outlines`."""
    echoes = np.vstack(outlines)
    # One echo from each cell, or the side that faced the scanner would crowd out the bow and the stern.
    cells = np.round(echoes / (length_m / _CELLS_ALONG))
    _, kept = np.unique(cells[:, 0] + 1j * cells[:, 1], return_index=True)
    if len(kept) > _MOST_DOTS:
        kept = kept[np.sort(np.random.default_rng(0).choice(len(kept), _MOST_DOTS, replace=False))]
    dots = np.round(echoes[kept] * (_UNITS, -_UNITS)).astype(int)  # SVG's y runs down
    steps = np.diff(dots, axis=0, prepend=[[0, 0]])
    half_frame = np.ceil(np.abs(echoes[kept]).max(0) + 0.3)
    width, height = (np.maximum(2 * half_frame, _SMALLEST_FRAME) * _UNITS).astype(int).tolist()
    return Outline("".join(f"m{x} {y}h0" for x, y in steps.tolist()).replace(" -", "-"), width, height)
