"""The classical two-parameter constant-false-alarm-rate detector."""

from typing import Any, NoReturn

import cv2
import numpy as np
import torch
from mmdet.models import BaseDetector
from mmdet.registry import MODELS
from mmdet.structures import SampleList
from mmengine.structures import InstanceData
from torch import Tensor

from mmship.errors import UserError


@MODELS.register_module()
class CFAR(BaseDetector):
    """Groups the pixels that stand `sigmas` deviations above the mean of a ring of sea around them.

    Nothing is learned.

    Args:
        guard, window: The ring lies between squares of these sides, in pixels.
        test_cfg: Holds `max_per_img`.
        options: BaseDetector's arguments.
    """

    def __init__(
        self, guard: int = 61, window: int = 121, sigmas: float = 4.0, test_cfg: Any = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.guard, self.window, self.sigmas, self.test_cfg = guard, window, sigmas, test_cfg

    def _ring_mean(self, values: np.ndarray) -> np.ndarray:
        outer, inner = (cv2.boxFilter(values, -1, (side, side), normalize=False) for side in (self.window, self.guard))
        return (outer - inner) / (self.window**2 - self.guard**2)

    def _detect(self, image: np.ndarray, meta: dict[str, Any], rescale: bool) -> InstanceData:
        mean = self._ring_mean(image)
        spread = np.sqrt((self._ring_mean(image**2) - mean**2).clip(1))
        excess = (cv2.blur(image, (3, 3)) - mean) / spread
        bright = cv2.morphologyEx((excess > self.sigmas).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5)))
        _, groups, statistics, _ = cv2.connectedComponentsWithStats(bright)
        evidence = np.bincount(groups.ravel(), excess.clip(0).ravel())[1:]
        best = np.argsort(-evidence)[: self.test_cfg["max_per_img"]]
        corners = statistics[1:, :2][best]
        # Labels are drawn about a pixel outside the bright ones.
        boxes = np.concatenate([corners - 1, corners + statistics[1:, 2:4][best] + 1], 1)
        boxes = boxes / np.tile(meta.get("scale_factor", (1, 1)) if rescale else (1, 1), 2)
        scores = evidence[best] / (evidence[best] + 500)
        return InstanceData(
            bboxes=torch.tensor(boxes).float(),
            scores=torch.tensor(scores).float(),
            labels=torch.zeros(len(best)).long(),
        )

    def predict(self, images: Tensor, samples: SampleList, rescale: bool = True) -> SampleList:
        grey = images.mean(1).cpu().double().numpy()
        found = [self._detect(image, sample.metainfo, rescale) for image, sample in zip(grey, samples, strict=True)]
        return self.add_pred_to_datasample(samples, found)

    def loss(self, *arguments: Any) -> NoReturn:
        raise UserError("CFAR has no network: it can only predict")

    _forward = extract_feat = loss
