"""The transformer encoder that both models use: CoaT's factorised attention with convolutional positions."""

import torch
from torch import Tensor, nn

HEADS = 8
_HEADS_BY_WINDOW = {3: 2, 5: 3, 7: 3}


class Depthwise(nn.Conv2d):
    def __init__(self, channels: int, kernel: int = 3, stride: int = 1, bias: bool = False) -> None:
        super().__init__(channels, channels, kernel, stride, kernel // 2, groups=channels, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        if not torch.is_autocast_enabled("cpu"):
            return super().forward(x)
        with torch.autocast("cpu", enabled=False):  # most bfloat16 depthwise gradients have no fast kernel
            return super().forward(x.float()).to(x.dtype)


class RelativePosition(nn.Module):
    """Depthwise convolution of the values, with a wider window for later heads."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.widths = [heads * channels // HEADS for heads in _HEADS_BY_WINDOW.values()]
        self.windows = nn.ModuleList(
            Depthwise(width, window, bias=True) for width, window in zip(self.widths, _HEADS_BY_WINDOW, strict=True)
        )

    def forward(self, values: Tensor) -> Tensor:
        """(batch, height, width, channels), in and out."""
        parts = zip(self.windows, values.split(self.widths, 3), strict=True)
        return torch.cat([window(part.permute(0, 3, 1, 2)).permute(0, 2, 3, 1) for window, part in parts], 3)


class FactorisedAttention(nn.Module):
    """Queries times (softmax of keys over tokens)' times values, at a cost linear in the tokens."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.head_width = channels // HEADS
        self.qkv = nn.Linear(channels, 3 * channels)
        self.project = nn.Linear(channels, channels)

    def forward(self, x: Tensor, position: nn.Module) -> Tensor:
        """(batch, height, width, channels), in and out."""
        query, key, value = self.qkv(x).chunk(3, 3)

        def by_head(tokens: Tensor) -> Tensor:
            return tokens.reshape(x.shape[0], -1, HEADS, self.head_width).transpose(1, 2)

        context = by_head(key.flatten(1, 2).softmax(1)).transpose(2, 3) @ by_head(value)
        attended = (by_head(query) @ (context * self.head_width**-0.5)).transpose(1, 2).reshape(x.shape)
        return self.project(attended + query * position(value))


class Block(nn.Module):
    def __init__(self, channels: int, mlp_ratio: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels, eps=1e-6)
        self.attention = FactorisedAttention(channels)
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels, eps=1e-6),
            nn.Linear(channels, mlp_ratio * channels),
            nn.GELU(),
            nn.Linear(mlp_ratio * channels, channels),
        )

    def forward(self, x: Tensor, position: nn.Module) -> Tensor:
        x = x + self.attention(self.norm(x), position)
        return x + self.mlp(x)


class Encoder(nn.Module):
    """Blocks that share their two position modules."""

    def __init__(self, channels: int, layers: int, mlp_ratio: int) -> None:
        super().__init__()
        self.position = Depthwise(channels, bias=True)
        self.relative_position = RelativePosition(channels)
        self.blocks = nn.ModuleList(Block(channels, mlp_ratio) for _ in range(layers))

    def forward(self, x: Tensor) -> Tensor:
        """(batch, channels, height, width), in and out."""
        for block in self.blocks:
            tokens = (x + self.position(x)).permute(0, 2, 3, 1)
            x = block(tokens, self.relative_position).permute(0, 3, 1, 2)
        return x
