"""MPViT, and EMPViT, which is MPViT with two switches on."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from mmengine.model import BaseModule
from mmpretrain.registry import MODELS
from torch import Tensor, nn

from empvit.models.encoder import Depthwise, Encoder
from mmship.errors import UserError


def _activated(*convolutions: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(*convolutions, nn.BatchNorm2d(convolutions[-1].out_channels), nn.Hardswish())


def _pointwise(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 1, bias=False)


class Stage(nn.Module):
    """Chained embeddings that see 3, 5, 7... cells, their encoders and a local branch, merged."""

    def __init__(
        self, widths: tuple[int, int], stride: int, paths: int, encoders: list[Encoder], local_convs: int
    ) -> None:
        super().__init__()
        width, next_width = widths
        self.embeddings = nn.ModuleList(
            _activated(Depthwise(width, stride=1 if path else stride), _pointwise(width, width))
            for path in range(paths)
        )
        self.encoders = nn.ModuleList(encoders)
        self.local = nn.Sequential(
            _activated(_pointwise(width, width)),
            *(_activated(Depthwise(width)) for _ in range(local_convs)),
            _pointwise(width, width),
            nn.BatchNorm2d(width),
        )
        self.merge = _activated(_pointwise((1 + len(encoders)) * width, next_width))

    def forward(self, x: Tensor) -> Tensor:
        scales = []
        for embedding in self.embeddings:
            x = embedding(x)
            scales.append(x)
        local = scales[0] + self.local(scales[0])
        if len(self.encoders) == 1:
            scales = [sum(scales[1:], scales[0])]
        encoded = [encoder(scale) for encoder, scale in zip(self.encoders, scales, strict=True)]
        return self.merge(torch.cat([local, *encoded], 1))


@MODELS.register_module()
class MPViT(BaseModule):
    """Four stages, at strides 4 to 32. MMDetection configs name it `mmpretrain.MPViT`.

    Args:
        arch: A key of `ARCHS`, or a dict like its values.
        single_path: Sum a stage's embeddings into one encoder, instead of one encoder each.
        second_local_conv: Two depthwise layers in the local branch, instead of one.
        in_channels: The channels of the input.
        out_indices: The stages to return; `out_channels` has their widths.
    """

    ARCHS: ClassVar[dict[str, dict[str, Any]]] = {
        "tiny": dict(paths=(2, 3, 3, 3), layers=(1, 2, 4, 1), widths=(64, 96, 176, 216), mlp_ratio=2),
        "small": dict(paths=(2, 3, 3, 3), layers=(1, 3, 6, 3), widths=(64, 128, 216, 288), mlp_ratio=4),
    }

    def __init__(
        self,
        arch: str | dict[str, Any] = "tiny",
        single_path: bool = False,
        second_local_conv: bool = False,
        in_channels: int = 3,
        out_indices: Sequence[int] = (3,),
        init_cfg: Any = None,
    ) -> None:
        super().__init__(init_cfg)
        if isinstance(arch, str):
            if arch not in self.ARCHS:
                raise UserError(f"{type(self).__name__}'s arch must be one of {', '.join(self.ARCHS)}, not {arch}")
            arch = self.ARCHS[arch]
        widths = [*arch["widths"], arch["widths"][-1]]
        self.out_indices = tuple(out_indices)
        self.out_channels = [widths[index + 1] for index in out_indices]
        self.stem = nn.Sequential(
            _activated(nn.Conv2d(in_channels, widths[0] // 2, 3, 2, 1, bias=False)),
            _activated(nn.Conv2d(widths[0] // 2, widths[0], 3, 2, 1, bias=False)),
        )
        self.stages = nn.ModuleList()
        for index, (paths, layers) in enumerate(zip(arch["paths"], arch["layers"], strict=True)):
            encoders = [Encoder(widths[index], layers, arch["mlp_ratio"]) for _ in range(1 if single_path else paths)]
            stride = 2 if index else 1
            self.stages.append(
                Stage((widths[index], widths[index + 1]), stride, paths, encoders, 1 + second_local_conv)
            )

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        maps = [self.stem(images.contiguous(memory_format=torch.channels_last))]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return tuple(maps[index + 1] for index in self.out_indices)


@MODELS.register_module()
class EMPViT(MPViT):
    """Base has MPViT-tiny's sizes. Base+ and Base++ add 2 and 4 embeddings and encoder layers in all.

    Args:
        arch: `base`, `base+` or `base++`, or a dict as for MPViT.
        single_path, second_local_conv: As for MPViT, but on by default.
        options: MPViT's other arguments.
    """

    ARCHS: ClassVar[dict[str, dict[str, Any]]] = {
        "base": dict(MPViT.ARCHS["tiny"], paths=(3, 3, 3, 3)),
        "base+": dict(MPViT.ARCHS["tiny"], paths=(3, 4, 4, 3), layers=(1, 3, 5, 1)),
        "base++": dict(MPViT.ARCHS["tiny"], paths=(4, 4, 4, 4), layers=(2, 3, 5, 2)),
    }

    def __init__(
        self, arch: Any = "base", single_path: bool = True, second_local_conv: bool = True, **options: Any
    ) -> None:
        super().__init__(arch, single_path, second_local_conv, **options)
