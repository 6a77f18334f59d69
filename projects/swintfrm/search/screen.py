"""A cheap test for empty sea, so that the network runs only where something is bright."""

import cv2
import numpy as np

from swintfrm.imagery.windows import Window

_SIGMAS, _LEAST_CONTRAST = 5.5, 8.0
_CONTEXT, _SNAP = 96, 64  # few distinct sizes, because each new one costs the runtime a set-up


def worth_a_look(grey: np.ndarray) -> Window | None:
    """The part of a tile that holds all its bright spots with room around them, or None if it has none."""
    smooth = cv2.blur(grey, (3, 3))
    sample = smooth[::8, ::8][smooth[::8, ::8] > 0]
    # From the darker half alone, which ships and land do not reach.
    low, median = np.percentile(sample, [16, 50]) if len(sample) > 100 else (0, 0)
    threshold = min(median + max(_SIGMAS * (median - low) + 0.2 * median, _LEAST_CONTRAST), 120)
    left, top, width, height = cv2.boundingRect(cv2.threshold(smooth, threshold, 1, cv2.THRESH_BINARY)[1])
    if not width:
        return None
    start = (np.array([left, top]) - _CONTEXT).clip(0) // _SNAP * _SNAP
    stop = -(-(np.array([left + width, top + height]) + _CONTEXT) // _SNAP) * _SNAP
    return Window(*start.tolist(), *np.minimum(stop, grey.shape[::-1]).tolist())
