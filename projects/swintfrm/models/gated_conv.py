"""g3Conv: HorNet's recursive gated convolution, of order three."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from torch import Tensor, nn


class GatedConv(nn.Module):
    """Gates C/4, then C/2, then C channels with their 7 x 7 neighbourhoods."""

    def __init__(self, channels: int, depthwise_layers: int = 2) -> None:
        super().__init__()
        self.widths = [channels // 4, channels // 2, channels]
        spatial = sum(self.widths)
        self.expand = nn.Conv2d(channels, 2 * channels, 1)
        self.depthwise = nn.Sequential(
            *(nn.Conv2d(spatial, spatial, 7, padding=3, groups=spatial) for _ in range(depthwise_layers))
        )
        self.widen = nn.ModuleList(nn.Conv2d(narrow, wide, 1) for narrow, wide in pairwise(self.widths))
        self.project = nn.Conv2d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        gate, spatial = self.expand(x).split([self.widths[0], sum(self.widths)], 1)
        first, *others = self.depthwise(spatial).split(self.widths, 1)
        gate = gate * first
        for widen, context in zip(self.widen, others, strict=True):
            gate = widen(gate) * context
        return self.project(gate)


def _chained(first: nn.Conv2d, second: nn.Conv2d) -> nn.Conv2d:
    """The one 1 x 1 convolution that does what two in a row do."""
    both = nn.Conv2d(first.in_channels, second.out_channels, 1)
    both.weight.data = (second.weight.flatten(1) @ first.weight.flatten(1))[..., None, None].detach()
    both.bias = nn.Parameter(second(first.get_parameter("bias")[:, None, None]).flatten().detach())
    return both


class PixelNorm(nn.LayerNorm):
    """Layer normalisation of each pixel of a (batch, channels, height, width) map."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class GatedPredictor(nn.Module):
    """g3Conv as HorNet uses it, on normalised input and beside a shortcut, then the 1 x 1 `predictor`.

    g3Conv multiplies four terms, so only a norm that bounds every pixel keeps its output sane on unfamiliar images.
    """

    def __init__(self, predictor: nn.Conv2d) -> None:
        super().__init__()
        self.norm: PixelNorm | nn.BatchNorm2d = PixelNorm(predictor.in_channels)
        self.gated = GatedConv(predictor.in_channels)
        self.predictor = predictor
        self.folded = False
        self.register_load_state_dict_pre_hook(_follow_weights)

    def fold(self) -> None:
        """Merge g3Conv's last convolution with the predictor, which has far fewer outputs."""
        if not self.folded:
            self.gated.project = _chained(self.gated.project, self.predictor)
            self.predictor.bias = None  # the merged convolution adds it
            self.folded = True

    def forward(self, x: Tensor) -> Tensor:
        gated = self.gated(self.norm(x))
        return self.predictor(x) + gated if self.folded else self.predictor(x + gated)


def _follow_weights(head: GatedPredictor, weights: Mapping[str, Any], prefix: str, *unused: Any) -> None:
    """Weights from releases up to 0.3.0 were trained with batch normalisation, and keep it."""
    if prefix + "norm.running_mean" in weights and isinstance(head.norm, PixelNorm):
        norm = nn.BatchNorm2d(len(head.norm.weight), device=head.norm.weight.device).train(head.training)
        norm.weight, norm.bias = head.norm.weight, head.norm.bias  # the optimiser already holds these
        head.norm = norm
