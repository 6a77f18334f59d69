"""The registered metric."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.evaluator import BaseMetric
from mmpretrain.registry import METRICS

from empvit.data.boats import UNKNOWN
from empvit.data.confusion_picture import save_confusion_picture
from empvit.data.scoring import Confusion


@METRICS.register_module()
class BoatMetric(BaseMetric):
    """Accuracy and macro F1. With a `picture` path, also each class's figures and the confusion matrix."""

    default_prefix = "boats"

    def __init__(
        self, classes: Sequence[str] = (), picture: str | None = None, collect_device: str = "gpu", **options: Any
    ) -> None:
        # "gpu" gathers through the process group, on CPUs too. "cpu" needs a folder that all machines share.
        super().__init__(collect_device, **options)
        self.classes, self.picture = list(classes), picture

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        self.results += [(int(sample["gt_label"]), int(sample["pred_label"])) for sample in data_samples]

    def compute_metrics(self, results: list[tuple[int, int]]) -> dict[str, float]:
        if not results:  # a UCR set has no validation part unless one is asked for
            return {}
        classes = self.classes or list(dict.fromkeys([*self.dataset_meta["classes"], UNKNOWN]))
        confusion = Confusion.of([(classes[truth], classes[answer]) for truth, answer in results], classes)
        if self.picture:
            print(confusion.table("Test"))
            save_confusion_picture({"Test": confusion}, Path(self.picture))
        return {"accuracy": confusion.accuracy, "macro_f1": confusion.macro_f1}
