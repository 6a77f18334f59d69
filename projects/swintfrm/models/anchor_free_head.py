"""The small model's head: anchor-free and task-aligned, with a distribution for each box edge."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.registry import MODELS, TASK_UTILS
from mmdet.structures.bbox import bbox2distance
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from swintfrm.models.activation import choose_activation
from swintfrm.models.blocks import Conv
from swintfrm.models.dense_head import DenseHead, Truth, cell_grid
from swintfrm.models.wiring import per_level

# Edge distances start one stride below zero, so a cell just outside a tiny ship can still describe it.
_FIRST_BIN = -1


@MODELS.register_module()
class TaskAlignedEdgeHead(DenseHead):
    """Per cell: the classes, and `bins` logits for the distance in strides to each of the four edges.

    Args:
        num_classes: Not counting the background.
        in_channels: The width of each level, or one for all.
        strides: The stride of each level.
        loss_bbox, loss_edges: The losses on the decoded box, and on each edge's distribution.
        channels: The width of the 3 x 3 convolution before each level's predictor.
        bins: A box may reach `bins` - 2 strides from its cell.
        train_cfg: Holds the `assigner`, a BatchTaskAlignedAssigner.
        test_cfg: Holds `score_thr`, `nms_pre`, `nms`, `max_per_img`, and for box voting `vote_iou`.
        relu: Always ReLU. Otherwise SiLU, unless weights that were trained with ReLU are loaded.
    """

    distances: Tensor

    def __init__(
        self,
        num_classes: int,
        in_channels: int | Sequence[int],
        strides: Sequence[int],
        loss_bbox: dict[str, Any],
        loss_edges: dict[str, Any],
        channels: int = 48,
        bins: int = 12,
        train_cfg: Any = None,
        test_cfg: Any = None,
        init_cfg: Any = None,
        relu: bool = False,
    ) -> None:
        super().__init__(num_classes, strides, test_cfg, init_cfg)
        self.bins = bins
        distances = torch.arange(bins).float() + _FIRST_BIN
        # One (4 x bins, 4) product gives the four means; runtimes are slow at many tiny ones.
        self.register_buffer("distances", torch.block_diag(*[distances[:, None]] * 4), persistent=False)
        self.assigner = TASK_UTILS.build(train_cfg["assigner"]) if train_cfg else None
        self.loss_bbox = MODELS.build(loss_bbox)
        self.loss_edges = MODELS.build(loss_edges)
        self.levels = nn.ModuleList()
        for width in per_level(in_channels, len(strides)):
            predictor = nn.Conv2d(channels, 4 * bins + num_classes, 1)
            # Start with boxes of about three cells, and with a ship in one cell of 200.
            edges = -0.7 * (distances - 1.5).abs()
            predictor.bias = nn.Parameter(torch.cat([edges.repeat(4), torch.full((num_classes,), -5.3)]))
            self.levels.append(nn.Sequential(Conv(width, channels, 3), predictor))
        choose_activation(self, relu)

    def forward(self, maps: Sequence[Tensor]) -> tuple[list[Tensor]]:
        return ([level(x) for level, x in zip(self.levels, maps, strict=True)],)

    def _flatten(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Edge logits (batch, cells, 4 x bins), class logits, cell centres (cells, 2), strides (cells, 1)."""
        logits = torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in levels], 1)
        grids = [cell_grid(level) for level in levels]
        strides = torch.cat([grid[:, :1] * 0 + stride for grid, stride in zip(grids, self.strides, strict=True)])
        edges, classes = logits.split([4 * self.bins, self.num_classes], 2)
        return edges, classes, (torch.cat(grids) + 0.5) * strides, strides

    def _boxes(self, edges: Tensor, points: Tensor, strides: Tensor) -> Tensor:
        chances = edges.reshape(*edges.shape[:-1], 4, self.bins).softmax(-1)
        distances = chances.flatten(-2) @ self.distances * strides
        return torch.cat([points - distances[..., :2], points + distances[..., 2:]], -1)

    def decode(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        edges, classes, points, strides = self._flatten(levels)
        return self._boxes(edges, points, strides), classes.sigmoid()

    def decode_likely(self, levels: Sequence[Tensor], min_score: float) -> tuple[Tensor, Tensor]:
        """Nearly all cells are sea, and decoding them would take a sixth of the network's time."""
        logits, points, strides = [], [], []
        for level, stride in zip(levels, self.strides, strict=True):
            columns, flat = level.shape[3], level.flatten(2)  # (batch, channels, cells)
            scores = flat[:, 4 * self.bins :].amax((0, 1)).sigmoid()
            # The best cell always stays, so that no tensor is empty.
            cells = (scores >= scores.max().clamp(max=min_score)).nonzero()[:, 0]
            logits.append(flat[:, :, cells])
            points.append((torch.stack([cells % columns, cells // columns], 1) + 0.5) * stride)
            strides.append(cells[:, None] * 0.0 + stride)
        edges, classes = torch.cat(logits, 2).transpose(1, 2).split([4 * self.bins, self.num_classes], 2)
        return self._boxes(edges, torch.cat(points), torch.cat(strides)), classes.sigmoid()

    def loss_by_feat(self, levels: Sequence[Tensor], truth: Truth) -> dict[str, Tensor]:
        if self.assigner is None:
            raise ValueError("training needs model.train_cfg.assigner")
        edges, classes, points, strides = self._flatten(levels)

        def decode(image: Tensor, cell: Tensor) -> Tensor:
            return self._boxes(edges[image, cell], points[cell], strides[cell])

        ship, cell, quality = self.assigner.assign(points, decode, classes.detach().sigmoid(), truth)
        image, wanted = truth.images[ship], truth.boxes[ship]
        total = quality.sum().clamp(min=1)
        targets = torch.zeros_like(classes).index_put_((image, cell, truth.labels[ship]), quality)
        edges, points, strides = edges[image, cell], points[cell], strides[cell]
        bins = (bbox2distance(points, wanted) / strides - _FIRST_BIN).clamp(0, self.bins - 1.01)
        return {
            "loss_cls": binary_cross_entropy_with_logits(classes, targets, reduction="sum") / total,
            "loss_bbox": self.loss_bbox(self._boxes(edges, points, strides), wanted, quality, avg_factor=total)
            if len(ship)
            else edges.sum(),
            "loss_edges": self.loss_edges(
                edges.reshape(-1, self.bins),
                bins.flatten(),
                quality.repeat_interleave(4),
                avg_factor=4 * total,
            ),
        }
