"""The scenery in front of a scanner, which changes as boats berth and leave."""

import numpy as np

from empvit.tracking.site import keep_clear_of_edges, scenery_behind, scenery_of

_REMEMBERED_SECONDS = 600  # so a boat may wait for 7.5 minutes before it is scenery
_RELEARN_SECONDS = 10
_GONE_SECONDS, _GONE_METRES = 5, 1.0


class Background:
    """Starts from a site's `background_m`, and follows what the scanner sees from then on."""

    def __init__(self, background_m: list[float]) -> None:
        self.ranges = np.array(background_m, np.float32)
        """(360,) metres to the scenery in each degree. A change makes a new array."""
        self._scenery = scenery_behind(self.ranges)
        self._sweeps = np.tile(self._scenery, (_REMEMBERED_SECONDS, 1))
        self._count = 0

    def add(self, sweep: np.ndarray) -> None:
        """Call it once a second, with a scan's `nearest_by_direction`."""
        self._sweeps[self._count % _REMEMBERED_SECONDS] = sweep
        self._count += 1
        recent = self._sweeps.take(range(self._count - _GONE_SECONDS, self._count), axis=0, mode="wrap")
        # What the beam passes through has left. Forget it at once, or boats behind its place would be missed.
        has_left = recent.min(0) > self._scenery + _GONE_METRES
        if has_left.any():
            self._sweeps[:, has_left] = np.maximum(self._sweeps[:, has_left], np.median(recent[:, has_left], axis=0))
        if has_left.any() or self._count % _RELEARN_SECONDS == 0:
            self._scenery = scenery_of(self._sweeps)
            self.ranges = keep_clear_of_edges(self._scenery)
