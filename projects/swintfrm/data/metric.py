"""The registered metric."""

from collections.abc import Sequence
from typing import Any

from mmdet.registry import METRICS
from mmengine.evaluator import BaseMetric

from swintfrm.data.scoring import ScoredImage, score_detections
from swintfrm.results.detections import Detections


@METRICS.register_module()
class ShipMetric(BaseMetric):
    """`score_detections` on a ShipDataset. Without a `threshold`, it reports the one with the best F1."""

    default_prefix = "ships"

    def __init__(self, threshold: float | None = None, collect_device: str = "gpu", **options: Any) -> None:
        # "gpu" gathers through the process group, on CPUs too. "cpu" needs a folder that all machines share.
        super().__init__(collect_device, **options)
        self.threshold = threshold

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        for sample in data_samples:
            found = (sample["pred_instances"][key].cpu().numpy() for key in ("bboxes", "scores", "labels"))
            truth = sample["labelled_image"]
            self.results.append(ScoredImage(truth.boxes, truth.labels, Detections(*found), truth.subset))

    def compute_metrics(self, results: list[ScoredImage]) -> dict[str, float]:
        return score_detections(results, self.threshold)
