"""Which predictions answer for which ships, worked out for a whole batch at once."""

from collections.abc import Callable

import torch
from mmdet.registry import TASK_UTILS
from mmdet.structures.bbox import bbox_overlaps
from torch import Tensor

from swintfrm.models.dense_head import Truth


@TASK_UTILS.register_module()
class SideRatioAssigner:
    """YOLOv5's rule: anchors of similar shape, in the centre's cell and its two nearer neighbours."""

    def __init__(self, max_ratio: float = 4.0) -> None:
        self.max_ratio = max_ratio

    def assign(
        self, boxes: Tensor, anchors: Tensor, stride: int, grid_size: tuple[int, int]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Ship index, anchor index and (column, row) of every match on a grid of (columns, rows)."""
        ratios = (boxes[:, None, 2:] - boxes[:, None, :2]) / anchors
        fits = torch.maximum(ratios, 1 / ratios).amax(2) < self.max_ratio
        centres = (boxes[:, :2] + boxes[:, 2:]) / (2 * stride)
        towards = torch.where(centres.frac() < 0.5, -1, 1)
        axes = towards.new_tensor([[0, 0], [1, 0], [0, 1]])
        cells = centres.long()[:, None] + towards[:, None] * axes
        on_grid = ((cells >= 0) & (cells < cells.new_tensor(grid_size))).all(2)
        ship, anchor, neighbour = (fits[:, :, None] & on_grid[:, None]).nonzero(as_tuple=True)
        return ship, anchor, cells[ship, neighbour]


@TASK_UTILS.register_module()
class BatchTaskAlignedAssigner:
    """TOOD's rule: each ship takes the `topk` cells inside it with the best score^alpha x IoU^beta.

    A ship narrower than `min_side` pixels is widened to it for the inside test, so it always has cells.
    """

    def __init__(self, topk: int = 10, alpha: float = 0.5, beta: float = 6.0, min_side: float = 12.0) -> None:
        self.topk, self.alpha, self.beta, self.min_side = topk, alpha, beta, min_side

    @torch.no_grad()
    def assign(
        self, points: Tensor, decode: Callable[[Tensor, Tensor], Tensor], scores: Tensor, truth: Truth
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Ship index, cell index and target score of every match.

        `points` is (cells, 2) and `scores` (batch, cells, classes). `decode(image, cell)` gives predicted
        boxes: only the few cells inside ships need one.
        """
        centres = (truth.boxes[:, :2] + truth.boxes[:, 2:]) / 2
        reach = (truth.boxes[:, 2:] - truth.boxes[:, :2]).clamp(min=self.min_side) / 2
        # An axis at a time: PyTorch is slow along a last dimension of 2.
        in_x, in_y = ((points[:, k].contiguous() - centres[:, k, None]).abs() < reach[:, k, None] for k in (0, 1))
        ship, cell = (in_x & in_y).nonzero(as_tuple=True)
        image = truth.images[ship]
        iou = bbox_overlaps(decode(image, cell), truth.boxes[ship], is_aligned=True)
        fitness = scores[image, cell, truth.labels[ship]] ** self.alpha * iou**self.beta + 1e-30

        table = fitness.new_zeros(len(centres), len(points)).index_put_((ship, cell), fitness)
        chosen = fitness >= table.topk(min(self.topk, len(points))).values[ship, -1]
        # A cell that two ships chose goes to the one that it overlaps more.
        slot = image * len(points) + cell
        chosen &= iou >= _group_max(iou * chosen, slot, len(scores) * len(points))
        ship, cell, iou, fitness = ship[chosen], cell[chosen], iou[chosen], fitness[chosen]
        # A ship's fittest cell is asked for the best IoU that any of its cells reaches.
        target = fitness / _group_max(fitness, ship, len(centres)) * _group_max(iou, ship, len(centres))
        return ship, cell, target


def _group_max(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """For each value, the largest in its group."""
    return values.new_zeros(count).scatter_reduce(0, groups, values, "amax")[groups]
