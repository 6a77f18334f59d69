"""The registered metric."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmdet.registry import METRICS
from mmengine.evaluator import BaseMetric

from swintfrm.data.scoring import ScoredImage, score_detections
from swintfrm.data.splits import LabelledImage
from swintfrm.imagery.inputs import may_have_position
from swintfrm.results.detections import Detections
from swintfrm.search.options import SceneOptions


def _of_possible_length(found: Detections, image: LabelledImage) -> Detections:
    """In a located image, `mmship detect` reports nothing that is longer than any ship."""
    if not may_have_position(image.path):
        return found
    from swintfrm.imagery.opening import open_raster  # GDAL is slow to import
    from swintfrm.search.scene import Scene
    from swintfrm.search.ships import locations_of

    with open_raster(image.path) as raster:
        if not raster.locate:
            return found
        boxes = found.boxes * np.array([raster.width / image.width, raster.height / image.height] * 2)
        locations = locations_of(Scene(raster, SceneOptions(land="none")), boxes, raster.locate)
    return found.only(np.array([location.is_possible for location in locations], bool))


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
            found = Detections(*(sample["pred_instances"][key].cpu().numpy() for key in ("bboxes", "scores", "labels")))
            truth = sample["labelled_image"]
            self.results.append(ScoredImage(truth.boxes, truth.labels, _of_possible_length(found, truth), truth.subset))

    def compute_metrics(self, results: list[ScoredImage]) -> dict[str, float]:
        return score_detections(results, self.threshold)
