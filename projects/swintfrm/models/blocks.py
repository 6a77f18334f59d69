"""The convolutional blocks of the YOLOv5 family. All take and give (batch, channels, height, width)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional


def scale_widths(widths: Sequence[int], factor: float) -> list[int]:
    return [max(round(width * factor / 8), 1) * 8 for width in widths]


def scale_depth(depth: int, factor: float) -> int:
    return max(round(depth * factor), 1)


def batch_norm(channels: int) -> nn.BatchNorm2d:
    return nn.BatchNorm2d(channels, eps=1e-3, momentum=0.03)


def upsample_like(coarse: Tensor, fine: Tensor) -> Tensor:
    return functional.interpolate(coarse, size=fine.shape[2:], mode="nearest")


def join(maps: Sequence[Tensor]) -> Tensor:
    """Concatenate channels. Gradients come back as slices, which SiLU is far slower on than on copies."""
    for x in maps:
        if x.requires_grad and not torch.jit.is_tracing():
            x.register_hook(lambda grad: grad.contiguous(memory_format=torch.channels_last))
    return torch.cat(list(maps), 1)


class Conv(nn.Sequential):
    """Bias-free convolution, batch norm and SiLU."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, dilation: int = 1) -> None:
        padding = (dilation * (kernel - 1) + 2 - stride) // 2
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
        super().__init__(convolution, batch_norm(outputs), nn.SiLU())


def set_activation(part: nn.Module, activation: nn.Module) -> None:
    for block in [block for block in part.modules() if isinstance(block, Conv)]:
        block[-1] = activation


class Bottleneck(nn.Module):
    def __init__(self, channels: int, first_kernel: int, residual: bool) -> None:
        super().__init__()
        self.convs = nn.Sequential(Conv(channels, channels, first_kernel), Conv(channels, channels, 3))
        self.residual = residual

    def forward(self, x: Tensor) -> Tensor:
        return x + self.convs(x) if self.residual else self.convs(x)


class CrossStage(nn.Module):
    """Sends half the width through `body` and half around it."""

    def __init__(self, inputs: int, outputs: int, body: nn.Module) -> None:
        super().__init__()
        self.enter = Conv(inputs, outputs // 2)
        self.body = body
        self.bypass = Conv(inputs, outputs // 2)
        self.merge = Conv(outputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(join([self.body(self.enter(x)), self.bypass(x)]))


class C3(CrossStage):
    def __init__(self, inputs: int, outputs: int, depth: int, residual: bool) -> None:
        body = nn.Sequential(*(Bottleneck(outputs // 2, 1, residual) for _ in range(depth)))
        super().__init__(inputs, outputs, body)


class C2f(nn.Module):
    """Like C3, but every bottleneck's output reaches the merge."""

    def __init__(self, inputs: int, outputs: int, depth: int, residual: bool) -> None:
        super().__init__()
        half = outputs // 2
        # Two convolutions instead of one that is split: channel slices are slow in channels-last.
        self.bypass = Conv(inputs, half)
        self.enter = Conv(inputs, half)
        self.chain = nn.ModuleList(Bottleneck(half, 3, residual) for _ in range(depth))
        self.merge = Conv((depth + 2) * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        halves = [self.bypass(x), self.enter(x)]
        for bottleneck in self.chain:
            halves.append(bottleneck(halves[-1]))
        return self.merge(join(halves))


class SPPF(nn.Module):
    """Max pooling over 5, 9 and 13 cells, as three chained 5 x 5 pools."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.reduce = Conv(channels, channels // 2)
        self.merge = Conv(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        pooled = [self.reduce(x)]
        for _ in range(3):
            pooled.append(functional.max_pool2d(pooled[-1], 5, 1, 2))
        return self.merge(join(pooled))
