"""Scores detections on pycocotools' matches."""

import contextlib
import io
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from mmship.benchmark.results import resample_weights
from swintfrm.data.splits import SUBSETS
from swintfrm.results.detections import Detections

SIZE_EDGES = (0, 16, 32, 64, 128, np.inf)
SIZE_NAMES = ("0_16_px", "16_32_px", "32_64_px", "64_128_px", "over_128_px")


@dataclass(frozen=True)
class ScoredImage:
    boxes: np.ndarray
    labels: np.ndarray
    found: Detections
    subset: str | None = None


def _coco(per_image: Sequence[tuple[np.ndarray, np.ndarray, np.ndarray]], classes: list[int]) -> COCO:
    annotations: list[dict[str, Any]] = []
    for image, ships in enumerate(per_image):
        for (x1, y1, x2, y2), score, label in zip(*(values.tolist() for values in ships), strict=True):
            shape = dict(corners=[x1, y1, x2, y2], bbox=[x1, y1, x2 - x1, y2 - y1], area=(x2 - x1) * (y2 - y1))
            annotations.append(
                dict(shape, id=len(annotations) + 1, image_id=image, category_id=label, score=score, iscrowd=0)
            )
    coco = COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(len(per_image))],
        "categories": [{"id": label} for label in classes],
        "annotations": annotations,
    }
    coco.createIndex()
    return coco


class Matches:
    """Which detections hit a ship, at COCO's ten IoU thresholds."""

    def __init__(self, images: Sequence[ScoredImage]) -> None:
        self.classes = sorted({0, *(int(label) for image in images for label in (*image.labels, *image.found.labels))})
        with contextlib.redirect_stdout(io.StringIO()):
            truth = _coco([(image.boxes, np.ones(len(image.boxes)), image.labels) for image in images], self.classes)
            self._coco = COCOeval(truth, _coco([image.found for image in images], self.classes), "bbox")
            self._coco.params.maxDets = [sys.maxsize]  # COCO stops at 100, which is few for a crowd
            self._coco.evaluate()
            self._coco.accumulate()
        any_size = self._coco.params.areaRng[0]
        self._entries = [entry for entry in self._coco.evalImgs if entry and entry["aRng"] == any_size]
        self._by_image = defaultdict(list)
        for entry in self._entries:
            self._by_image[entry["image_id"]].append(entry)
        self.ships = np.array([[np.sum(image.labels == label) for image in images] for label in self.classes])
        table = np.reshape(
            [
                (score, entry["image_id"], entry["category_id"], *matched)
                for entry in self._entries
                for score, matched in zip(entry["dtScores"], entry["dtMatches"].T, strict=True)
            ],
            (-1, 13),
        )
        table = table[np.argsort(-table[:, 0], kind="stable")]
        self.scores, self.images, self.labels, self.hits = (
            table[:, 0],
            table[:, 1].astype(int),
            table[:, 2],
            table[:, 3:].T > 0,
        )

    def _coco_ap(self, size: int = 0, ious: slice = slice(None)) -> float:
        curves = self._coco.eval["precision"][ious, :, :, size]
        return float(curves[curves >= 0].mean()) if (curves >= 0).any() else float("nan")  # -1: no such ships

    def ap(self) -> dict[str, float]:
        return {"ap50": self._coco_ap(ious=slice(1)), "ap50_95": self._coco_ap()}

    def ap_by_size(self) -> dict[str, float]:
        return {f"ap_{name}": self._coco_ap(size) for size, name in enumerate(("small", "medium", "large"), 1)}

    def average_precisions(self, weights: np.ndarray) -> np.ndarray:
        """AP at each IoU if each image counted `weights` times: a resample, without matching again."""
        by_class = []
        for label, ships in zip(self.classes, self.ships @ weights, strict=True):
            counted = (self.labels == label) & (weights[self.images] > 0)
            times = weights[self.images[counted]]
            if ships:
                hits = (self.hits[:, counted] * times).cumsum(1)
                precision = np.pad(hits / times.cumsum(), [(0, 0), (0, 1)])
                precision = np.maximum.accumulate(precision[:, ::-1], 1)[:, ::-1]
                reached = [np.searchsorted(row / ships, self._coco.params.recThrs) for row in hits]
                by_class.append(np.take_along_axis(precision, np.array(reached), 1).mean(1))
        return np.mean(by_class or [np.zeros(10)], 0)

    def resampled_ap(self) -> dict[str, np.ndarray]:
        """AP50 and AP50:95 on each of the benchmark's bootstrap resamples of the images."""
        by_iou = np.array([self.average_precisions(weights) for weights in resample_weights(self.ships.shape[1])])
        return {"ap50": by_iou[:, 0], "ap50_95": by_iou.mean(1)}

    def _f1_curve(self) -> np.ndarray:
        """Entry n is the F1 of keeping the n best detections."""
        return (
            2 * np.append(0, self.hits[0].cumsum()) / np.maximum(np.arange(len(self.scores) + 1) + self.ships.sum(), 1)
        )

    def best_f1(self) -> float:
        return float(self._f1_curve().max())

    def best_threshold(self) -> float:
        """The middle of the range that is as good as the best: one peak on a small set is mostly noise."""
        edges = np.concatenate([[1], self.scores, [0]])
        good = np.flatnonzero(self._f1_curve() >= self.best_f1() - 0.005)
        return round(float(edges[good[0]] + edges[good[-1] + 1]) / 2, 3)

    def at_threshold(self, threshold: float) -> tuple[float, float, float]:
        """Precision, recall and F1 at IoU 0.5."""
        kept = int(np.sum(self.scores >= threshold))
        hits, ships = int(self.hits[0, :kept].sum()), int(self.ships.sum())
        return hits / max(kept, 1), hits / max(ships, 1), 2 * hits / max(kept + ships, 1)

    def outcomes(self, image: int, threshold: float) -> dict[str, list[list[float]]]:
        """One image's boxes under `hit`, `false alarm` and `miss`."""
        outcomes: dict[str, list[list[float]]] = {"hit": [], "false alarm": [], "miss": []}
        for entry in self._by_image[image]:
            kept = [
                pair
                for *pair, score in zip(entry["dtIds"], entry["dtMatches"][0], entry["dtScores"], strict=True)
                if score >= threshold
            ]
            for found, ship in kept:
                outcomes["hit" if ship else "false alarm"].append(self._coco.cocoDt.anns[found]["corners"])
            missed = set(entry["gtIds"]) - {ship for _, ship in kept}
            outcomes["miss"] += [self._coco.cocoGt.anns[ship]["corners"] for ship in missed]
        return outcomes

    def recall_by_size(self, threshold: float) -> dict[str, float]:
        """At IoU 0.5, for each range of a box's longer side that has ships, and the number of those ships."""
        sides: dict[str, list[float]] = {"all": [], "miss": []}
        for image in range(self.ships.shape[1]):
            sides["miss"] += [max(x2 - x1, y2 - y1) for x1, y1, x2, y2 in self.outcomes(image, threshold)["miss"]]
        sides["all"] = [max(ship["bbox"][2:]) for ship in self._coco.cocoGt.anns.values()]
        ships, missed = (np.histogram(sides[kind], SIZE_EDGES)[0] for kind in ("all", "miss"))
        figures: dict[str, float] = {}
        for name, count, misses in zip(SIZE_NAMES, ships.tolist(), missed.tolist(), strict=True):
            if count:
                figures |= {f"recall_{name}": 1 - misses / count, f"ships_{name}": count}
        return figures

    def figures(self, threshold: float) -> dict[str, float]:
        counted = dict(zip(("precision", "recall", "f1"), self.at_threshold(threshold), strict=True))
        return {**counted, "best_f1": self.best_f1(), **self.ap()}


def score_detections(images: Sequence[ScoredImage], threshold: float | None = None) -> dict[str, float]:
    """COCO AP, and precision, recall and F1 at IoU 0.5, as fractions; again with `inshore_` and `offshore_`.

    Without a `threshold` on the score, the one with the best F1 on these images is chosen.
    """
    matches = Matches(images)
    threshold = matches.best_threshold() if threshold is None else threshold
    figures = {**matches.figures(threshold), **matches.recall_by_size(threshold), "threshold": threshold}
    for subset in SUBSETS:
        if part := [image for image in images if image.subset == subset]:
            figures |= {f"{subset}_{name}": value for name, value in Matches(part).figures(threshold).items()}
    return figures
