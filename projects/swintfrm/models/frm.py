"""The feature refinement module (the paper's equations 2 to 7)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from swintfrm.models.blocks import Conv, batch_norm, upsample_like

_OWN_LEVEL_LOGIT = 3.0  # a share of 87% among four levels, which leaves the others a gradient


class CBAM(nn.Module):
    """Channel attention, then spatial attention."""

    def __init__(self, channels: int, reduction: int = 16) -> None:
        super().__init__()
        hidden = max(channels // reduction, 4)
        self.mlp = nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))
        self.spatial = nn.Conv2d(2, 1, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        x = x * (self.mlp(x.mean((2, 3))) + self.mlp(x.amax((2, 3)))).sigmoid()[..., None, None]
        summary = torch.cat([x.amax(1, keepdim=True), x.mean(1, keepdim=True)], 1)
        return x * self.spatial(summary).sigmoid()


class FRM(nn.Module):
    """Refines pyramid level `level` with all levels: CBAM on their blend, plus spatial purification.

    A 1 x 1 convolution over the concatenated levels is the sum of one per level, and commutes with
    nearest upsampling. So each runs at its level's own size, and nothing is concatenated.
    """

    def __init__(self, widths: Sequence[int], level: int) -> None:
        super().__init__()
        self.level = level
        width = widths[level]
        self.align = nn.ModuleList(
            nn.Identity() if index == level else Conv(other, width) for index, other in enumerate(widths)
        )
        self.blend = nn.ModuleList(nn.Conv2d(width, width, 1, bias=False) for _ in widths)
        self.attend = nn.Sequential(batch_norm(width), nn.SiLU(), CBAM(width))
        self.vote = nn.ModuleList(nn.Conv2d(width, len(widths), 1, bias=index == level) for index in range(len(widths)))
        self._start_as_identity()

    def _start_as_identity(self) -> None:
        """With equal shares, three random mixtures of other levels would drown this one."""
        nn.init.zeros_(self.attend.get_parameter("0.weight"))
        for vote in self.vote:
            nn.init.zeros_(vote.get_parameter("weight"))
        own_level = torch.eye(len(self.vote))[self.level]
        self.vote[self.level].bias = nn.Parameter(_OWN_LEVEL_LOGIT * own_level)

    def aligned(self, maps: Sequence[Tensor]) -> list[Tensor]:
        """Every level at this level's width; finer ones also at its size."""
        return [
            align(functional.max_pool2d(x, 1 << (self.level - index), ceil_mode=True) if index < self.level else x)
            for index, (align, x) in enumerate(zip(self.align, maps, strict=True))
        ]

    def _sum_over_levels(self, convolutions: nn.ModuleList, aligned: list[Tensor]) -> Tensor:
        total = convolutions[-1](aligned[-1])
        for index in reversed(range(len(aligned) - 1)):
            if index >= self.level:
                total = upsample_like(total, aligned[index])
            total = total + convolutions[index](aligned[index])
        return total

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        aligned = self.aligned(maps)
        refined = self.attend(self._sum_over_levels(self.blend, aligned))
        shares = self._sum_over_levels(self.vote, aligned).softmax(1)
        for index, x in enumerate(aligned):
            refined = refined + shares[:, index : index + 1] * (upsample_like(x, refined) if index > self.level else x)
        return refined
