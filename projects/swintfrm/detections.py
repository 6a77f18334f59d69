"""The ships found in one image, and how they are picked from a network's candidates."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np

_OWN_WEIGHT = 1e-6  # a box without area has no voters, not even itself


class Detections(NamedTuple):
    boxes: np.ndarray
    """(ships, 4) x1, y1, x2, y2 in 0-based pixels."""
    scores: np.ndarray
    labels: np.ndarray

    def above(self, threshold: float) -> "Detections":
        kept = self.scores >= threshold
        return Detections(self.boxes[kept], self.scores[kept], self.labels[kept])


def select_detections(
    boxes: np.ndarray, scores: np.ndarray, test_cfg: Mapping[str, Any], threshold: float = 0.0
) -> Detections:
    """Non-maximum suppression by class over boxes (candidates, 4) and scores (candidates, classes).

    Candidates under the threshold still vote, so a ship's box does not depend on it.
    """
    cells, labels = np.nonzero(scores >= test_cfg["score_thr"])
    best = np.argsort(-scores[cells, labels], kind="stable")[: test_cfg["nms_pre"]]
    cells, labels = cells[best], labels[best]
    candidates = Detections(boxes[cells], scores[cells, labels], labels)
    kept = _suppress(candidates.above(threshold), test_cfg)
    if not test_cfg.get("vote_iou") or not len(kept.scores):
        return kept
    weights = candidates.scores * (kept.labels[:, None] == candidates.labels)
    return kept._replace(boxes=vote(kept.boxes, candidates.boxes, weights, test_cfg["vote_iou"]))


def _suppress(candidates: Detections, test_cfg: Mapping[str, Any]) -> Detections:
    boxes, scores, labels = candidates
    rectangles = np.concatenate([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]], 1, dtype=np.float64)
    survivors = cv2.dnn.NMSBoxesBatched(rectangles, scores, labels, 0, test_cfg["nms"]["iou_threshold"])
    kept = np.array(survivors, dtype=int)[: test_cfg["max_per_img"]]
    return Detections(boxes[kept], scores[kept], labels[kept])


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
    return Detections(dets[:, :4], dets[:, 4], outputs["labels"]).above(max(threshold, 1e-9))  # 0 fills a batch
