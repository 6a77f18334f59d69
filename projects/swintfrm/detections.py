"""The ships found in one image."""

from typing import NamedTuple

import numpy as np


class Detections(NamedTuple):
    boxes: np.ndarray
    """(ships, 4) x1, y1, x2, y2 in 0-based pixels of the input."""
    scores: np.ndarray
    labels: np.ndarray

    def above(self, threshold: float) -> "Detections":
        kept = self.scores >= threshold
        return Detections(self.boxes[kept], self.scores[kept], self.labels[kept])
