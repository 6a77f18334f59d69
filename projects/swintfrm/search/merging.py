"""One box for each ship, wherever the seams of overlapping tiles fall."""

from collections.abc import Sequence

import numpy as np

from swintfrm.imagery.windows import Window
from swintfrm.results.detections import Detections, pair_areas

_EDGE = 3.0  # pixels: a box this near a seam may be a cut ship's


def overlaps(box: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Intersection over union, and over the smaller of each pair."""
    shared, area, areas = (values[0] for values in pair_areas(box[None], others))
    return shared / (area + areas - shared + 1e-9), shared / (np.minimum(area, areas) + 1e-9)


def _clearance(boxes: np.ndarray, window: Window, width: int, height: int) -> np.ndarray:
    """(boxes, 4) distance to each side of the tile that is a seam; the scene's own edges cut nothing."""
    is_seam = np.not_equal(window, (0, 0, width, height))
    return np.where(is_seam, (boxes - window) * (1, 1, -1, -1), np.inf)


def merge_tiles(tiles: Sequence[tuple[Window, Detections]], width: int, height: int, overlap: int) -> Detections:
    """Merge detections given in scene pixels.

    A whole box wins over a fragment, and the box further from its tile's seams over a nearer one.
    Boxes of one tile never suppress each other, so ships moored side by side stay apart.
    A window may come once for each polarisation. A ship gets the best of its scores.
    """
    if not any(len(found.scores) for _, found in tiles):
        return Detections(np.zeros((0, 4), np.float32), np.zeros(0, np.float32), np.zeros(0, int))
    boxes, scores, labels = (np.concatenate(parts) for parts in zip(*(found for _, found in tiles), strict=True))
    tile = np.repeat(np.arange(len(tiles)), [len(found.scores) for _, found in tiles])
    clearance = np.concatenate([_clearance(found.boxes, window, width, height) for window, found in tiles])
    cut = clearance < _EDGE
    # A fragment that lies within the overlap was seen whole by the neighbour, whose answer stands.
    open_ = ~(cut & (np.tile(boxes[:, 2:] - boxes[:, :2], 2) < overlap - 2 * _EDGE)).any(1)
    is_fragment, kept = cut.any(1), []
    for index in np.lexsort((-scores, -clearance.min(1))):
        if not open_[index]:
            continue
        open_[index] = False
        kept.append(index)
        pieces = [index]
        for piece in pieces:  # grows while the fragments of a ship longer than the overlap join up
            iou, of_smaller = overlaps(boxes[piece], boxes)
            same = np.where(
                is_fragment, of_smaller > (0.1 if is_fragment[index] else 0.6), (iou > 0.3) | (of_smaller > 0.8)
            )
            same &= open_ & (labels == labels[index]) & ~np.isin(tile, tile[pieces])
            for other in np.unique(tile[same]):  # a ship has one box in each tile
                twin = int(np.where(same & (tile == other), iou, -1).argmax())
                open_[twin] = False
                scores[index] = max(scores[index], scores[twin])
                if is_fragment[index]:
                    pieces.append(twin)
        boxes[index] = [*boxes[pieces, :2].min(0), *boxes[pieces, 2:].max(0)]
    best_first = np.array(sorted(kept, key=lambda index: -scores[index]), int)
    return Detections(boxes[best_first], scores[best_first], labels[best_first])
