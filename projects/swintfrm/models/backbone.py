"""Swin-T-YOLOv5l, which is YOLOv5l's backbone when both of its switches are off."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from swintfrm.models.activation import choose_activation
from swintfrm.models.blocks import C3, SPPF, C2f, Conv, scale_depth, scale_widths
from swintfrm.models.swin import STCSPC


@MODELS.register_module()
class SwinTYOLOv5(BaseModule):
    """Four stages, at strides 4, 8, 16 and 32.

    Args:
        in_channels: 1 for grey images, or 3.
        widths, depths: Channels and bottlenecks of each stage. Depth 0 is no block.
        widen_factor, deepen_factor: Multiply every width and every depth.
        c2f: C2f blocks instead of C3.
        swin: STCSPC blocks in the last stages.
        swin_depths: The Swin blocks of each of those stages.
        patch_stem: Reach stride 4 in one 8 x 8 convolution, skipping the costly stride-2 map.
        out_indices: The stages to return; leave out 0 for a detector without the stride-4 level.
        relu: Always ReLU. Otherwise SiLU, unless weights that were trained with ReLU are loaded.
    """

    def __init__(
        self,
        in_channels: int = 3,
        widths: Sequence[int] = (128, 256, 512, 1024),
        depths: Sequence[int] = (3, 6, 9, 3),
        widen_factor: float = 1.0,
        deepen_factor: float = 1.0,
        c2f: bool = True,
        swin: bool = True,
        swin_depths: Sequence[int] = (6, 4),
        patch_stem: bool = False,
        out_indices: Sequence[int] = (0, 1, 2, 3),
        init_cfg: Any = None,
        relu: bool = False,
    ) -> None:
        super().__init__(init_cfg)
        widths = scale_widths(widths, widen_factor)
        self.out_indices = tuple(out_indices)
        self.out_channels = [widths[index] for index in out_indices]
        self.stem: nn.Module = (
            Conv(in_channels, widths[0], 8, 4)
            if patch_stem
            else nn.Sequential(Conv(in_channels, widths[0] // 2, 6, 2), Conv(widths[0] // 2, widths[0], 3, 2))
        )
        first_swin_stage = len(widths) - len(swin_depths) if swin else len(widths)
        self.stages = nn.ModuleList()
        for index, (width, depth) in enumerate(zip(widths, depths, strict=True)):
            stage = nn.Sequential(Conv(widths[index - 1], width, 3, 2)) if index else nn.Sequential()
            if index >= first_swin_stage:
                stage.append(STCSPC(width, scale_depth(swin_depths[index - first_swin_stage], deepen_factor)))
            elif depth:
                stage.append((C2f if c2f else C3)(width, width, scale_depth(depth, deepen_factor), True))
            if index == len(widths) - 1:
                stage.append(SPPF(width))
            self.stages.append(stage)
        choose_activation(self, relu)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        maps = [self.stem(images).contiguous(memory_format=torch.channels_last)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return tuple(maps[index + 1] for index in self.out_indices)
