"""YOLOv5's neck."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from swintfrm.models.blocks import C3, C2f, Conv, join
from swintfrm.models.top_down import TopDown


@MODELS.register_module()
class YOLOv5PAN(BaseModule):
    """A top-down path, then a bottom-up one. Each level keeps its width.

    Args:
        in_channels: The width of each input level, fine to coarse.
        depth: Bottlenecks in each block.
        c2f: C2f blocks instead of C3.
    """

    def __init__(self, in_channels: Sequence[int], depth: int = 3, c2f: bool = False, init_cfg: Any = None) -> None:
        super().__init__(init_cfg)
        self.out_channels = list(in_channels)
        self.top_down = TopDown(in_channels, in_channels, depth, c2f)
        self.shrink = nn.ModuleList(Conv(width, width, 3, 2) for width in in_channels[:-1])
        self.mix = nn.ModuleList(
            (C2f if c2f else C3)(2 * fine, coarse, depth, False) for fine, coarse in pairwise(in_channels)
        )

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        mixed, narrowed = self.top_down(maps)
        outputs = [mixed[0]]
        for shrink, mix, lateral in zip(self.shrink, self.mix, narrowed, strict=True):
            outputs.append(mix(join([shrink(outputs[-1]), lateral])))
        return tuple(outputs)
