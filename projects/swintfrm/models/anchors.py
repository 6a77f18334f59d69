"""Refits the anchors to the training data."""

import numpy as np
import torch
from mmdet.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner
from scipy.cluster.vq import kmeans

from swintfrm.models.anchor_head import YOLOv5AnchorHead


def fit_anchors(sizes: np.ndarray, count: int) -> np.ndarray | None:
    """`count` (width, height) pairs, smallest first, or None if the boxes are too few to tell.

    Matching goes by side ratios, so the clustering is done on logarithms.
    """
    if len(np.unique(sizes, axis=0)) < 5 * count:
        return None
    anchors = np.exp(kmeans(np.log(sizes.clip(min=2)), count, iter=5, seed=0)[0])
    return anchors[np.argsort(anchors.prod(1))] if len(anchors) == count else None


@HOOKS.register_module()
class FitAnchorsHook(Hook):
    """Sets a new YOLOv5AnchorHead's anchors from the boxes, with each image's long side at `size` if given."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size

    def before_run(self, runner: Runner) -> None:
        head = getattr(runner.model.module if is_model_wrapper(runner.model) else runner.model, "bbox_head", None)
        # Trained weights come with the anchors that they were trained for.
        if not isinstance(head, YOLOv5AnchorHead) or runner.cfg.get("load_from") or runner.cfg.get("resume"):
            return
        dataset = runner.train_dataloader.dataset
        sizes = [
            np.subtract(ship["bbox"][2:], ship["bbox"][:2])
            * (self.size / max(image["width"], image["height"]) if self.size else 1)
            for image in map(dataset.get_data_info, range(len(dataset)))
            for ship in image["instances"]
        ]
        anchors = fit_anchors(np.reshape(sizes, (-1, 2)), head.anchors.numel() // 2)
        if anchors is not None:
            head.anchors.copy_(torch.from_numpy(anchors).view_as(head.anchors))
            runner.logger.info(f"Anchors fitted to the data: {anchors.round().astype(int).tolist()}")
