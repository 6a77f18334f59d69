"""YOLOv5's anchor-based head and loss; with g3Conv in front it is the paper's GCPH."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from mmdet.registry import MODELS, TASK_UTILS
from mmengine.dist import get_world_size
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot

from mmship.errors import UserError
from swintfrm.models.dense_head import DenseHead, Truth, cell_grid
from swintfrm.models.gated_conv import GatedPredictor
from swintfrm.models.wiring import per_level

_ANCHORS_BY_STRIDE = {
    4: [(5, 6), (8, 15), (16, 11)],  # half of stride 8's
    8: [(10, 13), (16, 30), (33, 23)],
    16: [(30, 61), (62, 45), (59, 119)],
    32: [(116, 90), (156, 198), (373, 326)],
}
# A level's loss is a mean over its cells, and halving the stride makes four times as many. YOLOv5 raises the last.
_OBJECTNESS_WEIGHT_BY_STRIDE = {4: 16.0, 8: 4.0, 16: 1.0, 32: 0.4}


def _decode_boxes(logits: Tensor, cells: Tensor, anchors: Tensor, stride: int) -> Tensor:
    doubled = 2 * logits.sigmoid()
    centres = (doubled[..., :2] - 0.5 + cells) * stride
    half_sizes = doubled[..., 2:] ** 2 * anchors / 2
    return torch.cat([centres - half_sizes, centres + half_sizes], -1)


@MODELS.register_module()
class YOLOv5AnchorHead(DenseHead):
    """Per anchor: four box values, objectness and the classes. Anchors are stored with the weights.

    Args:
        num_classes: Not counting the background.
        in_channels: The width of each level, or one for all.
        strides: 8, 16 and 32, with or without 4 before them.
        g3conv: A gated convolution before each level's predictor.
        loss_bbox: By default CIoU.
        train_cfg: Holds the `assigner`, a SideRatioAssigner.
        test_cfg: Holds `score_thr`, `nms_pre`, `nms`, `max_per_img`, and for box voting `vote_iou`.
    """

    anchors: Tensor
    """(levels, 3, 2) widths and heights in input pixels."""

    def __init__(
        self,
        num_classes: int,
        in_channels: int | Sequence[int],
        strides: Sequence[int],
        g3conv: bool = True,
        loss_bbox: dict[str, Any] | None = None,
        train_cfg: Any = None,
        test_cfg: Any = None,
        init_cfg: Any = None,
    ) -> None:
        super().__init__(num_classes, strides, test_cfg, init_cfg)
        if not set(strides) <= _ANCHORS_BY_STRIDE.keys():
            raise UserError(f"YOLOv5AnchorHead takes the strides 4, 8, 16 and 32, not {list(strides)}")
        self.register_buffer("anchors", torch.tensor([_ANCHORS_BY_STRIDE[stride] for stride in strides]).float())
        self.assigner = TASK_UTILS.build(train_cfg["assigner"]) if train_cfg else None
        self.loss_bbox = MODELS.build(loss_bbox or dict(type="CIoULoss"))
        self.levels = nn.ModuleList()
        for width, stride in zip(per_level(in_channels, len(strides)), strides, strict=True):
            predictor = nn.Conv2d(width, 3 * (5 + num_classes), 1)
            bias = torch.zeros(3, 5 + num_classes)
            bias[:, 4] = math.log(8 / (640 / stride) ** 2)  # a prior of eight objects in a 640 px image
            predictor.bias = nn.Parameter(bias.flatten())
            self.levels.append(GatedPredictor(predictor) if g3conv else predictor)

    def forward(self, maps: Sequence[Tensor]) -> tuple[list[Tensor]]:
        return ([level(x) for level, x in zip(self.levels, maps, strict=True)],)

    def _per_anchor(self, level: Tensor) -> Tensor:
        """(batch, cells, 3, 5 + classes)"""
        return level.permute(0, 2, 3, 1).reshape(level.shape[0], -1, 3, 5 + self.num_classes)

    def decode(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        boxes, scores = [], []
        for index, (level, stride) in enumerate(zip(levels, self.strides, strict=True)):
            logits = self._per_anchor(level)
            boxes.append(_decode_boxes(logits[..., :4], cell_grid(level)[:, None], self.anchors[index], stride))
            objectness = logits[..., 4:5].sigmoid()
            scores.append(objectness * logits[..., 5:].sigmoid() if self.num_classes > 1 else objectness)
        return torch.cat(boxes, 1).flatten(1, 2), torch.cat(scores, 1).flatten(1, 2)

    def loss_by_feat(self, levels: Sequence[Tensor], truth: Truth) -> dict[str, Tensor]:
        if self.assigner is None:
            raise ValueError("training needs model.train_cfg.assigner")
        box_loss = objectness_loss = class_loss = levels[0].new_zeros(())
        for level, anchors, stride in zip(levels, self.anchors, self.strides, strict=True):
            batch, _, rows, columns = level.shape
            logits = self._per_anchor(level).flatten(0, 2)
            ship, anchor, cells = self.assigner.assign(truth.boxes, anchors, stride, (columns, rows))
            slots = ((truth.images[ship] * rows + cells[:, 1]) * columns + cells[:, 0]) * 3 + anchor
            objectness = logits.new_zeros(len(logits))
            if len(ship):
                matched = logits[slots]
                boxes = _decode_boxes(matched[:, :4], cells, anchors[anchor], stride)
                misfit = self.loss_bbox(boxes, truth.boxes[ship], reduction_override="none")
                box_loss = box_loss + misfit.mean()
                objectness.scatter_reduce_(0, slots, 1 - misfit.detach(), "amax")
                if self.num_classes > 1:
                    classes = one_hot(truth.labels[ship], self.num_classes).float()
                    class_loss = class_loss + binary_cross_entropy_with_logits(matched[:, 5:], classes)
            weight = _OBJECTNESS_WEIGHT_BY_STRIDE[stride]
            objectness_loss = objectness_loss + weight * binary_cross_entropy_with_logits(logits[:, 4], objectness)
        scale = batch * get_world_size() * 3 / len(levels)
        area = rows * columns * stride**2 / 640**2
        return {
            "loss_bbox": 0.05 * scale * box_loss,
            "loss_obj": area * scale * objectness_loss,
            "loss_cls": 0.5 * self.num_classes / 80 * scale * class_loss,
        }
