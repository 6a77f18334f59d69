"""The top-down path that both necks start with."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from swintfrm.models.blocks import C3, C2f, Conv, join, upsample_like


class TopDown(nn.Module):
    """From the coarsest level down: narrow, upsample, concatenate and mix. Lists run fine to coarse."""

    def __init__(self, in_widths: Sequence[int], widths: Sequence[int], depth: int, c2f: bool) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(Conv(coarse, fine) for fine, coarse in pairwise(widths))
        self.mix = nn.ModuleList(
            (C2f if c2f else C3)(lateral + width, width, depth, False)
            for lateral, width in zip(in_widths[:-1], widths[:-1], strict=True)
        )

    def forward(self, maps: Sequence[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        """The mixed map of every level, and the narrowed map of every level but the finest."""
        mixed: list[Tensor] = [maps[-1]]
        narrowed: list[Tensor] = []
        for level in reversed(range(len(maps) - 1)):
            narrowed.insert(0, self.narrow[level](mixed[0]))
            joined = join([upsample_like(narrowed[0], maps[level]), maps[level]])
            mixed.insert(0, self.mix[level](joined))
        return mixed, narrowed
