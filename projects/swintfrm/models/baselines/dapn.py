"""DAPN's dense attention pyramid, built from its published description."""

from collections.abc import Sequence
from typing import Any

from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from swintfrm.models.blocks import join, upsample_like
from swintfrm.models.frm import CBAM


@MODELS.register_module()
class DenseAttentionPyramid(BaseModule):
    """Each level is fused with every level above it, weighted by CBAM, and added to its unrefined self.

    Args:
        in_channels: The width of each input level, fine to coarse.
        out_channels: The width of every output.
        num_outs: With more than the inputs, coarser levels are added by subsampling.
    """

    def __init__(self, in_channels: Sequence[int], out_channels: int, num_outs: int, init_cfg: Any = None) -> None:
        super().__init__(init_cfg)
        self.num_outs = num_outs
        self.lateral = nn.ModuleList(nn.Conv2d(width, out_channels, 1) for width in in_channels)
        self.fuse = nn.ModuleList(
            nn.Sequential(nn.Conv2d(count * out_channels, out_channels, 3, padding=1), CBAM(out_channels))
            for count in range(1, len(in_channels) + 1)
        )

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        unrefined = [lateral(x) for lateral, x in zip(self.lateral, maps, strict=True)]
        levels: list[Tensor] = []
        for fuse, x in zip(self.fuse, reversed(unrefined), strict=True):
            levels.insert(0, x + fuse(join([x, *(upsample_like(above, x) for above in levels)])))
        while len(levels) < self.num_outs:
            levels.append(levels[-1][..., ::2, ::2])
        return tuple(levels)
