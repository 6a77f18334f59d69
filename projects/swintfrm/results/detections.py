"""The ships found in one image, and how they are picked from a network's candidates."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np

NEVER_CUT = 0.05
"""No limit on the number of boxes drops one with this score."""
_SHIPS_IN_BAND = 64
_OWN_WEIGHT = 1e-6  # a box without area has no voters, not even itself


class Detections(NamedTuple):
    boxes: np.ndarray
    """(ships, 4) x1, y1, x2, y2 in 0-based pixels."""
    scores: np.ndarray
    labels: np.ndarray

    def only(self, kept: np.ndarray) -> Detections:
        """`kept` is a mask, or indices."""
        return Detections(self.boxes[kept], self.scores[kept], self.labels[kept])

    def with_area(self) -> Detections:
        return self.only((self.boxes[:, 2:] > self.boxes[:, :2]).all(1))

    def above(self, threshold: float) -> Detections:
        return self.only(self.scores >= threshold)


def select_detections(
    boxes: np.ndarray, scores: np.ndarray, test_cfg: Mapping[str, Any], threshold: float = 0.0
) -> Detections:
    """Non-maximum suppression by class over boxes (candidates, 4) and scores (candidates, classes).

    Candidates under the threshold still vote, so a ship's box does not depend on it. `nms_pre` and `max_per_img`
    cut only the long tail of scores that are under both the threshold and `NEVER_CUT`.
    """
    never_cut = min(threshold or NEVER_CUT, NEVER_CUT)
    cells, labels = np.nonzero(scores >= test_cfg["score_thr"])
    candidates = Detections(boxes[cells], scores[cells, labels], labels)
    candidates = _best(candidates, test_cfg["nms_pre"], never_cut)
    kept = _suppress(candidates.above(threshold), test_cfg["nms"]["iou_threshold"])
    kept = _best(kept, test_cfg["max_per_img"], never_cut)
    if test_cfg.get("vote_iou"):
        _refine_by_voting(kept, candidates, test_cfg["vote_iou"])
    return kept


def _best(found: Detections, count: int, never_cut: float) -> Detections:
    count = max(count, int(np.count_nonzero(found.scores >= never_cut)))
    return found.only(np.argsort(-found.scores, kind="stable")[:count])


def _suppress(candidates: Detections, max_iou: float) -> Detections:
    boxes, scores, labels = candidates
    rectangles = np.concatenate([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]], 1, dtype=np.float64)
    return candidates.only(np.array(cv2.dnn.NMSBoxesBatched(rectangles, scores, labels, 0, max_iou), dtype=int))


def _refine_by_voting(kept: Detections, candidates: Detections, min_iou: float) -> None:
    """In place, and in bands from the top down, so that a crowd needs no table of all pairs."""
    downwards = np.argsort(kept.boxes[:, 1])
    for start in range(0, len(downwards), _SHIPS_IN_BAND):
        band = downwards[start : start + _SHIPS_IN_BAND]
        top, bottom = kept.boxes[band, 1].min(), kept.boxes[band, 3].max()
        near = candidates.only((candidates.boxes[:, 3] > top) & (candidates.boxes[:, 1] < bottom))
        weights = near.scores * (kept.labels[band, None] == near.labels)
        kept.boxes[band] = vote(kept.boxes[band], near.boxes, weights, min_iou)


def pair_areas(boxes: Any, others: Any) -> tuple[Any, Any, Any]:
    """The area that each of the boxes (..., n, 4) shares with each of the others (..., m, 4), and their own areas.

    The three broadcast to (..., n, m). It takes arrays or tensors.
    """
    shared = area = other_area = 1
    for axis in (0, 1):
        low, high = boxes[..., axis, None], boxes[..., axis + 2, None]
        other_low, other_high = others[..., None, :, axis], others[..., None, :, axis + 2]
        shared = shared * (high.clip(max=other_high) - low.clip(min=other_low)).clip(min=0)
        area, other_area = area * (high - low), other_area * (other_high - other_low)
    return shared, area, other_area


def vote(kept: Any, candidates: Any, weights: Any, min_iou: float) -> Any:
    """Each of the boxes (..., kept, 4) as the weighted mean of the boxes (..., candidates, 4) that overlap it.

    `weights` is (..., kept, candidates). It takes arrays, or the tensors of a graph that is being exported.
    """
    shared, kept_area, candidate_area = pair_areas(kept, candidates)
    weights = weights * (shared > min_iou * (kept_area + candidate_area - shared))
    return (weights @ candidates + _OWN_WEIGHT * kept) / (weights.sum(-1)[..., None] + _OWN_WEIGHT)


def read_outputs(outputs: Mapping[str, np.ndarray], test_cfg: Mapping[str, Any], threshold: float) -> Detections:
    """One image's ships, from a graph that gives all candidates or from one that has done NMS itself."""
    if "boxes" in outputs:
        return select_detections(outputs["boxes"], outputs["scores"], test_cfg, threshold)
    dets = outputs["dets"]
    found = Detections(dets[:, :4], dets[:, 4], outputs["labels"]).above(max(threshold, 1e-9))  # 0 fills a batch
    limit = test_cfg.get("rcnn", test_cfg).get("max_per_img")
    if threshold and len(found.scores) == len(dets) == limit:
        print(
            f"mmship: an image may hold more than the {limit} ships that this model's max_per_img allows",
            file=sys.stderr,
        )
    return found
