"""The baselines that MMPretrain and timm lack, as backbones that give one vector."""

from typing import Any

import torchvision
from mmengine.model import BaseModule
from mmpretrain.models.utils import LayerNorm2d
from mmpretrain.registry import MODELS
from torch import Tensor, nn

from mmship.errors import require


class _Headless(BaseModule):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> tuple[Tensor]:
        return (self.network(images),)


@MODELS.register_module()
class GoogLeNet(_Headless):
    """torchvision's, without the auxiliary classifiers. 1,024 features."""

    def __init__(self) -> None:
        network = torchvision.models.GoogLeNet(aux_logits=False, init_weights=False)
        network.fc = nn.Identity()
        super().__init__(network)


@MODELS.register_module()
class LocalViT(_Headless):
    """vit-pytorch's. It gives `dim` features.

    Args:
        options: Those of vit-pytorch's class, without `num_classes`.
    """

    def __init__(self, **options: Any) -> None:
        network = require("vit_pytorch.local_vit", "baselines").LocalViT(num_classes=1, **options)
        network.mlp_head[-1] = nn.Identity()
        # Its feed-forward starts with a LayerNorm over the last axis of a (batch, dim, rows, columns) map.
        for module in network.modules():
            if type(module).__name__ == "FeedForward" and isinstance(module.net[0], nn.LayerNorm):
                module.net[0] = LayerNorm2d(options["dim"])
        super().__init__(network)


@MODELS.register_module()
class DeepViT(_Headless):
    """vit-pytorch's. It gives `dim` features.

    Args:
        options: Those of vit-pytorch's class, without `num_classes`.
    """

    def __init__(self, **options: Any) -> None:
        network = require("vit_pytorch.deepvit", "baselines").DeepViT(num_classes=1, **options)
        network.mlp_head[-1] = nn.Identity()
        super().__init__(network)


@MODELS.register_module()
class SeriesCNN(_Headless):
    """A 1-D CNN on `RawSeries`' (batch, 1, 1, length)."""

    FEATURES = 128

    def __init__(self) -> None:
        layers: list[nn.Module] = []
        for inputs, outputs, stride in ((1, 32, 1), (32, 64, 2), (64, 96, 2), (96, 128, 2), (128, 128, 2)):
            layers += [
                nn.Conv2d(inputs, outputs, (1, 7), (1, stride), (0, 3), bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(),
            ]
        super().__init__(nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten()))
