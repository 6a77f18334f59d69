"""g3Conv: HorNet's recursive gated convolution, of order three."""

from itertools import pairwise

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


class GatedResidual(nn.Module):
    """g3Conv as HorNet uses it, on normalised input and beside a shortcut: alone it starts near zero."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gated = nn.Sequential(nn.BatchNorm2d(channels), GatedConv(channels))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.gated(x)
