"""The ships found in one image, and how they are picked from a network's candidates."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np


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
    """Non-maximum suppression by class over boxes (candidates, 4) and scores (candidates, classes)."""
    candidates, labels = np.nonzero(scores >= max(threshold, test_cfg["score_thr"]))
    scores = scores[candidates, labels]
    best = np.argsort(-scores, kind="stable")[: test_cfg["nms_pre"]]
    boxes, scores, labels = boxes[candidates[best]], scores[best], labels[best]
    rectangles = np.concatenate([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]], 1, dtype=np.float64)
    survivors = cv2.dnn.NMSBoxesBatched(rectangles, scores, labels, 0, test_cfg["nms"]["iou_threshold"])
    kept = np.array(survivors, dtype=int)[: test_cfg["max_per_img"]]
    return Detections(boxes[kept], scores[kept], labels[kept])


def read_outputs(outputs: Mapping[str, np.ndarray], test_cfg: Mapping[str, Any], threshold: float) -> Detections:
    """One image's ships, from a graph that gives all candidates or from one that has done NMS itself."""
    if "boxes" in outputs:
        return select_detections(outputs["boxes"], outputs["scores"], test_cfg, threshold)
    dets = outputs["dets"]
    return Detections(dets[:, :4], dets[:, 4], outputs["labels"]).above(max(threshold, 1e-9))  # 0 fills a batch
