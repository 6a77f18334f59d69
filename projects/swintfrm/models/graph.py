"""A detector as a function of tensors alone, which is what a runtime runs or traces."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from mmdet.models import BaseDetector
from mmdet.structures import DetDataSample
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from mmship.model_file import ModelFile
from swintfrm.data.harbours.maker import HarbourMaker
from swintfrm.imagery.network_input import InputScaling
from swintfrm.imagery.reading import as_image
from swintfrm.models.dense_head import DenseHead
from swintfrm.models.wiring import trial_image

_CALIBRATION_IMAGES = 64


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
        self.decode = detector.bbox_head.decode

    def fold(self) -> None:
        """From now on, skip the candidates that `select_detections` would drop at once."""
        head = self.detector.bbox_head
        self.decode = partial(head.decode_likely, min_score=head.test_cfg["score_thr"])

    @staticmethod
    def calibration_batches(model_file: ModelFile) -> Iterator[np.ndarray]:
        """Inputs that show a quantiser the range of each layer: simulated harbours, the same on every machine."""
        scaling, harbours, rng = InputScaling(**model_file.input), HarbourMaker(), np.random.default_rng(0)
        for _ in range(_CALIBRATION_IMAGES):
            pixels, _, _ = harbours.harbour(256, 256, rng)
            yield scaling.prepare(as_image(pixels, scaling.channels))[None]

    def example_shapes(self) -> list[tuple[int, ...]]:
        channels = trial_image(self.detector.backbone).shape[1]
        return [(1, channels, 128, 160), (2, channels, 288, 96)]

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        (levels,) = self.detector(images, mode="tensor")
        return self.decode([level.float() for level in levels])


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
