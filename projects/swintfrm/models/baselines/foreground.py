"""CenterNet++ and CR2A-Net, built from their published descriptions. Both learn where there is no ship."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models import CascadeRCNN, CenterNet
from mmdet.registry import MODELS
from mmdet.structures import SampleList
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from swintfrm.models.dense_head import Truth


class ForegroundGate(nn.Module):
    """Predicts which cells lie in a ship's box, and damps the others."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.predict = nn.Sequential(nn.Conv2d(channels, 32, 3, padding=1), nn.ReLU(), nn.Conv2d(32, 1, 1))
        self._logits: list[Tensor] = []

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        logits = [self.predict(x) for x in maps]
        self._logits = logits if self.training else []
        return tuple(x * (0.5 + level.sigmoid()) for x, level in zip(maps, logits, strict=True))

    def loss(self, samples: SampleList, input_width: int) -> Tensor:
        """Of the last forward pass."""
        truth, losses = Truth.of(samples), []
        while self._logits:
            logits = self._logits.pop()
            target = torch.zeros_like(logits)
            cells = (truth.boxes * logits.shape[3] / input_width).long().tolist()
            for image, (left, top, right, bottom) in zip(truth.images.tolist(), cells, strict=True):
                target[image, :, top : bottom + 1, left : right + 1] = 1
            losses.append(binary_cross_entropy_with_logits(logits, target))
        return torch.stack(losses).mean()


@MODELS.register_module()
class CenterNetPP(CenterNet):
    """CenterNet on the finest level of a context-refined pyramid, with a foreground branch."""

    def __init__(self, **parts: Any) -> None:
        super().__init__(**parts)
        self.gate = ForegroundGate(self.neck.out_channels[0])

    def extract_feat(self, images: Tensor) -> tuple[Tensor, ...]:
        return self.gate(super().extract_feat(images)[:1])

    def loss(self, images: Tensor, samples: SampleList) -> dict[str, Any]:
        return {**super().loss(images, samples), "loss_foreground": self.gate.loss(samples, images.shape[3])}


@MODELS.register_module()
class CR2ANet(CascadeRCNN):
    """Cascade R-CNN behind a blank-region filter; its config adds proposals refined by aligned convolution."""

    def __init__(self, **parts: Any) -> None:
        super().__init__(**parts)
        self.gate = ForegroundGate(self.neck.out_channels)

    def extract_feat(self, images: Tensor) -> tuple[Tensor, ...]:
        return self.gate(super().extract_feat(images))

    def loss(self, images: Tensor, samples: SampleList) -> dict[str, Any]:
        return {**super().loss(images, samples), "loss_foreground": self.gate.loss(samples, images.shape[3])}
