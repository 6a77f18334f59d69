"""A detector as a function of tensors alone, which is what a runtime runs or traces."""

import numpy as np
import torch
from mmdet.models import BaseDetector
from mmdet.structures import DetDataSample
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from swintfrm.models.dense_head import DenseHead


def unscaled_sample(size: tuple[int, ...]) -> DetDataSample:
    """Tells MMDetection's heads to take an input of this height and width as it is."""
    shapes = dict.fromkeys(("img_shape", "pad_shape", "batch_input_shape", "ori_shape"), size)
    return DetDataSample(metainfo=dict(shapes, scale_factor=(1, 1), border=np.zeros(4)))


class CandidateGraph(nn.Module):
    """Our heads: every candidate box, left for `select_detections`."""

    outputs = ("boxes", "scores")

    def __init__(self, detector: BaseDetector) -> None:
        super().__init__()
        self.detector = detector

    def example_shapes(self) -> list[tuple[int, ...]]:
        channels = next(self.detector.backbone.parameters()).shape[1]
        return [(1, channels, 128, 160), (2, channels, 288, 96)]

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        (levels,) = self.detector(images, mode="tensor")
        return self.detector.bbox_head.decode([level.float() for level in levels])


class PredictionGraph(nn.Module):
    """Any other detector: its final predictions, in MMDeploy's convention. This does not trace."""

    outputs = ("dets", "labels")

    def __init__(self, detector: BaseDetector) -> None:
        super().__init__()
        self.detector = detector

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        samples = [unscaled_sample(images.shape[2:]) for _ in images]
        found = [sample.pred_instances for sample in self.detector.predict(images, samples, rescale=False)]
        dets = [torch.cat([ships.bboxes, ships.scores[:, None]], 1) for ships in found]
        return pad_sequence(dets, True), pad_sequence([ships.labels for ships in found], True)


def build_graph(detector: nn.Module) -> nn.Module:
    ours = isinstance(getattr(detector, "bbox_head", None), DenseHead)
    return CandidateGraph(detector) if ours else PredictionGraph(detector)
