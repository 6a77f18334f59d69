"""Scores detections with pycocotools."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from swintfrm.data.splits import SUBSETS
from swintfrm.detections import Detections


@dataclass(frozen=True)
class ScoredImage:
    boxes: np.ndarray
    labels: np.ndarray
    found: Detections
    subset: str | None = None


def _coco(per_image: list[tuple[np.ndarray, np.ndarray, np.ndarray]], classes: list[int]) -> COCO:
    annotations: list[dict[str, Any]] = []
    for image, (boxes, scores, labels) in enumerate(per_image):
        for (x1, y1, x2, y2), score, label in zip(
            boxes.tolist(), scores.tolist(), labels.tolist(), strict=True
        ):
            shape = dict(bbox=[x1, y1, x2 - x1, y2 - y1], area=(x2 - x1) * (y2 - y1), iscrowd=0)
            annotations.append(
                dict(shape, id=len(annotations) + 1, image_id=image, category_id=label, score=score)
            )
    coco = COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(len(per_image))],
        "categories": [{"id": label} for label in classes],
        "annotations": annotations,
    }
    coco.createIndex()
    return coco


def _evaluate(images: Sequence[ScoredImage]) -> COCOeval:
    classes = sorted({0, *(int(label) for image in images for label in (*image.labels, *image.found.labels))})
    with contextlib.redirect_stdout(io.StringIO()):
        truth = _coco([(image.boxes, np.ones(len(image.boxes)), image.labels) for image in images], classes)
        evaluation = COCOeval(truth, _coco([image.found for image in images], classes), "bbox")
        evaluation.params.areaRng, evaluation.params.maxDets = evaluation.params.areaRng[:1], [100]
        evaluation.evaluate()
        evaluation.accumulate()
    return evaluation


def _figures(images: Sequence[ScoredImage], threshold: float | None) -> dict[str, float]:
    evaluation = _evaluate(images)
    matches = [match for match in evaluation.evalImgs if match]
    scores = np.array([score for match in matches for score in match["dtScores"]])
    hits = np.array([ship > 0 for match in matches for ship in match["dtMatches"][0]], dtype=bool)
    order = np.argsort(-scores, kind="stable")
    ships = sum(len(image.boxes) for image in images)
    # Entry n of each describes keeping the n best detections.
    hit_counts, kept = np.append(0, hits[order].cumsum()), np.arange(len(order) + 1)
    f1 = 2 * hit_counts / np.maximum(kept + ships, 1)
    if threshold is None:
        # The middle of the range that is as good as the best: one peak on a small set is mostly noise.
        edges = np.concatenate([[1], scores[order], [0]])
        good = np.flatnonzero(f1 >= f1.max() - 0.005)
        threshold = round(float(edges[good[0]] + edges[good[-1] + 1]) / 2, 3)
    count = int((scores >= threshold).sum())
    curves = evaluation.eval["precision"]  # IoU threshold first; -1 for a class without ships
    return {
        "precision": float(hit_counts[count] / max(count, 1)),
        "recall": float(hit_counts[count] / max(ships, 1)),
        "f1": float(f1[count]),
        "best_f1": float(f1.max()),
        "ap50": float(curves[0][curves[0] >= 0].mean()) if ships else float("nan"),
        "ap50_95": float(curves[curves >= 0].mean()) if ships else float("nan"),
        "threshold": threshold,
    }


def score_detections(images: Sequence[ScoredImage], threshold: float | None = None) -> dict[str, float]:
    """COCO AP, and precision, recall and F1 at IoU 0.5, as fractions; again with `inshore_` and `offshore_`.

    Without a `threshold` on the score, the one with the best F1 on these images is chosen.
    """
    figures = _figures(images, threshold)
    for subset in SUBSETS:
        if part := [image for image in images if image.subset == subset]:
            of_part = _figures(part, figures["threshold"])
            figures |= {f"{subset}_{name}": value for name, value in of_part.items() if name != "threshold"}
    return figures
