"""The paper's neck: a feature pyramid with context enhancement (IEM) and refinement (FRM)."""

from collections.abc import Sequence
from typing import Any

from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from swintfrm.models.activation import choose_activation
from swintfrm.models.blocks import Conv, join, scale_widths
from swintfrm.models.frm import FRM
from swintfrm.models.top_down import TopDown


class IEM(nn.Module):
    """Context from 3 x 3 convolutions at dilation 1, 3 and 5, concatenated and added to the input."""

    def __init__(self, channels: int, branch_channels: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(Conv(channels, branch_channels, 3, dilation=rate) for rate in (1, 3, 5))
        self.merge = Conv(3 * branch_channels, channels)
        nn.init.zeros_(self.merge.get_parameter("1.weight"))  # so the module starts as the identity

    def forward(self, x: Tensor) -> Tensor:
        return x + self.merge(join([branch(x) for branch in self.branches]))


@MODELS.register_module()
class IEFRFPN(BaseModule):
    """IEM on the deepest map, a top-down path, then FRM on every level.

    Args:
        in_channels: The width of each input level, fine to coarse.
        depth: Bottlenecks in each block of the top-down path.
        c2f: C2f blocks instead of C3.
        iem, frm: Whether each of the two modules is used.
        iem_ratio: Width of each IEM branch, as a share of the deepest map's.
        fine_ratio: Width of the other levels, as a share of their inputs'. They cost the most time.
        out_channels: One width for all outputs, as stock heads need. By default each keeps its own.
        num_outs: With more than the inputs, coarser levels are added by subsampling, as in FPN.
        relu: Always ReLU. Otherwise SiLU, unless weights that were trained with ReLU are loaded.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        depth: int = 1,
        c2f: bool = True,
        iem: bool = True,
        frm: bool = True,
        iem_ratio: float = 0.5,
        fine_ratio: float = 1.0,
        out_channels: int | None = None,
        num_outs: int = 0,
        init_cfg: Any = None,
        relu: bool = False,
    ) -> None:
        super().__init__(init_cfg)
        levels = range(len(in_channels))
        widths = [*scale_widths(in_channels[:-1], fine_ratio), in_channels[-1]]
        self.extra_levels = max(num_outs - len(levels), 0)
        self.out_channels = [out_channels or width for width in widths]
        self.out_channels += self.out_channels[-1:] * self.extra_levels
        self.iem = IEM(in_channels[-1], round(in_channels[-1] * iem_ratio)) if iem else nn.Identity()
        self.top_down = TopDown(in_channels, widths, depth, c2f)
        self.frm = nn.ModuleList(FRM(widths, level) for level in levels) if frm else None
        self.project = nn.ModuleList(Conv(width, out_channels) if out_channels else nn.Identity() for width in widths)
        choose_activation(self, relu)

    def pyramid(self, maps: Sequence[Tensor]) -> list[Tensor]:
        """The levels before FRM."""
        return self.top_down([*maps[:-1], self.iem(maps[-1])])[0]

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        pyramid = self.pyramid(maps)
        if self.frm is not None:
            pyramid = [refine(pyramid) for refine in self.frm]
        outputs = [project(level) for project, level in zip(self.project, pyramid, strict=True)]
        for _ in range(self.extra_levels):
            outputs.append(outputs[-1][..., ::2, ::2])
        return tuple(outputs)
