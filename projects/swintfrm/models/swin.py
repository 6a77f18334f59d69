"""Swin Transformer blocks that work, and trace, at any map size."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from swintfrm.models.blocks import Conv, CrossStage

WINDOW = 8
HEAD_WIDTH = 32


def _relative_position_index() -> Tensor:
    cells = torch.cartesian_prod(torch.arange(WINDOW), torch.arange(WINDOW))
    offsets = cells[:, None] - cells[None] + WINDOW - 1
    return offsets[..., 0] * (2 * WINDOW - 1) + offsets[..., 1]


class WindowAttention(nn.Module):
    """Self-attention within 8 x 8 windows of a (batch, height, width, channels) map.

    Shifted windows come from padding the top and left and masking the padding. That groups the same
    cells as Swin's cyclic shift, and needs no mask built for one size.
    """

    bias_index: Tensor

    def __init__(self, channels: int, shifted: bool) -> None:
        super().__init__()
        self.channels = channels
        self.heads = channels // HEAD_WIDTH if channels % HEAD_WIDTH == 0 else 1
        self.shift = WINDOW // 2 if shifted else 0
        self.qkv = nn.Linear(channels, 3 * channels)
        self.project = nn.Linear(channels, channels)
        self.bias_table = nn.Parameter(0.02 * torch.randn((2 * WINDOW - 1) ** 2, self.heads))
        self.register_buffer("bias_index", _relative_position_index(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        height, width = x.shape[1], x.shape[2]
        rows, columns = ((side + self.shift + WINDOW - 1) // WINDOW for side in (height, width))
        padding = (0, 0, self.shift, columns * WINDOW - width - self.shift)
        padding_2d = (*padding, self.shift, rows * WINDOW - height - self.shift)

        def windows(cells: Tensor, channels: int, fill: float = 0.0) -> Tensor:
            grid = functional.pad(cells, padding_2d, value=fill)
            grid = grid.reshape(-1, WINDOW, columns, WINDOW, channels)
            return grid.transpose(1, 2).reshape(-1, WINDOW**2, channels)

        qkv = windows(self.qkv(x), 3 * self.channels)
        qkv = qkv.reshape(-1, WINDOW**2, 3, self.heads, self.channels // self.heads)
        query, key, value = qkv.permute(2, 0, 3, 1, 4).unbind()
        outside = windows(x[..., :1].detach() * 0, 1, -1e4).reshape(-1, 1, 1, WINDOW**2)
        bias = self.bias_table[self.bias_index].permute(2, 0, 1).contiguous() + outside  # or attention copies it
        attended = functional.scaled_dot_product_attention(query, key, value, bias.to(query.dtype))

        grid = attended.transpose(1, 2).reshape(-1, columns, WINDOW, WINDOW, self.channels)
        grid = grid.transpose(1, 2).reshape(-1, rows * WINDOW, columns * WINDOW, self.channels)
        return self.project(grid[:, self.shift : self.shift + height, self.shift : self.shift + width])


class SwinBlock(nn.Module):
    def __init__(self, channels: int, shifted: bool) -> None:
        super().__init__()
        self.attention = nn.Sequential(nn.LayerNorm(channels), WindowAttention(channels, shifted))
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels),
            nn.Linear(channels, 4 * channels),
            nn.GELU(),
            nn.Linear(4 * channels, channels),
        )

    def forward(self, x: Tensor) -> Tensor:
        """(batch, channels, height, width), in and out."""
        x = x.permute(0, 2, 3, 1)
        x = x + self.attention(x)
        return (x + self.mlp(x)).permute(0, 3, 1, 2)


class STCSPC(CrossStage):
    """A cross-stage block whose body is Swin blocks, every second one shifted."""

    def __init__(self, channels: int, depth: int) -> None:
        half = channels // 2
        blocks = [SwinBlock(half, shifted=index % 2 == 1) for index in range(depth)]
        super().__init__(channels, channels, nn.Sequential(*blocks, Conv(half, half)))
