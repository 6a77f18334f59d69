"""YOLOv4: CSPDarknet53, SPP and PAN, and MMDetection's YOLOv3 head with a CIoU loss."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from mmdet.models import YOLOV3Head
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from swintfrm.models.blocks import SPPF, Bottleneck, Conv, CrossStage, join, set_activation, upsample_like


def _alternating(inputs: int, width: int, count: int) -> nn.Sequential:
    """1 x 1 to `width` and 3 x 3 to twice that, in turn."""
    return nn.Sequential(
        *(
            Conv(width, 2 * width, 3) if index % 2 else Conv(2 * width if index else inputs, width)
            for index in range(count)
        )
    )


@MODELS.register_module()
class CSPDarknet53(BaseModule):
    """Gives strides 8, 16 and 32.

    Args:
        width: The stem's channels. Each stage doubles them.
        depths: The bottlenecks of each of the five stages.
    """

    def __init__(self, width: int = 32, depths: Sequence[int] = (1, 2, 8, 8, 4), init_cfg: Any = None) -> None:
        super().__init__(init_cfg)
        self.stem = Conv(3, width, 3)
        self.stages = nn.ModuleList()
        for index, depth in enumerate(depths):
            half = width << index
            body = nn.Sequential(*(Bottleneck(half, 1, True) for _ in range(depth)), Conv(half, half))
            self.stages.append(nn.Sequential(Conv(half, 2 * half, 3, 2), CrossStage(2 * half, 2 * half, body)))
        set_activation(self, nn.Mish())

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        maps = [self.stem(images)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return tuple(maps[-3:])


@MODELS.register_module()
class YOLOv4PAN(BaseModule):
    """Halves each level's width, and gives the levels coarsest first, as YOLOV3Head takes them.

    Args:
        in_channels: The width of each input level, fine to coarse.
    """

    def __init__(self, in_channels: Sequence[int], init_cfg: Any = None) -> None:
        super().__init__(init_cfg)
        halves, deepest = [width // 2 for width in in_channels], in_channels[-1]
        pooling = SPPF(deepest)  # its chained pools are SPP's 5, 9 and 13
        pooling.merge = _alternating(2 * deepest, halves[-1], 3)  # type: ignore[assignment]
        self.spp = nn.Sequential(_alternating(deepest, halves[-1], 2), pooling)
        self.lateral = nn.ModuleList(Conv(2 * half, half) for half in halves[:-1])
        self.narrow = nn.ModuleList(Conv(coarse, fine) for fine, coarse in pairwise(halves))
        self.down_mix = nn.ModuleList(_alternating(2 * half, half, 5) for half in halves[:-1])
        self.shrink = nn.ModuleList(Conv(fine, coarse, 3, 2) for fine, coarse in pairwise(halves))
        self.up_mix = nn.ModuleList(_alternating(2 * half, half, 5) for half in halves[1:])
        set_activation(self, nn.LeakyReLU(0.1))

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, ...]:
        levels = [self.spp(maps[-1])]
        for index in reversed(range(len(maps) - 1)):
            from_above = upsample_like(self.narrow[index](levels[0]), maps[index])
            levels.insert(0, self.down_mix[index](join([self.lateral[index](maps[index]), from_above])))
        for index, (shrink, mix) in enumerate(zip(self.shrink, self.up_mix, strict=True)):
            levels[index + 1] = mix(join([shrink(levels[index]), levels[index + 1]]))
        return tuple(levels[::-1])


@MODELS.register_module()
class YOLOv4Head(YOLOV3Head):
    """`loss_bbox` on decoded boxes replaces the centre and size losses.

    Args:
        loss_bbox: The loss's config.
        options: YOLOV3Head's arguments.
    """

    def __init__(self, loss_bbox: dict[str, Any], **options: Any) -> None:
        super().__init__(**options)
        self.loss_bbox = MODELS.build(loss_bbox)

    def loss_by_feat(self, pred_maps: Sequence[Tensor], truths: Any, metas: Any, ignored: Any = None) -> Any:
        pred_maps = [level.float() for level in pred_maps]
        sizes, device = [level.shape[-2:] for level in pred_maps], pred_maps[0].device
        anchors = self.prior_generator.grid_priors(sizes, device=device)
        flags = [self.responsible_flags(sizes, truth.bboxes, device) for truth in truths]
        targets, negatives = self.get_targets([anchors] * len(truths), flags, truths)
        losses: dict[str, list[Tensor]] = {"loss_cls": [], "loss_conf": [], "loss_bbox": []}
        for level, target, negative, priors, stride in zip(
            pred_maps, targets, negatives, anchors, self.featmap_strides, strict=True
        ):
            class_loss, confidence_loss, _, _ = self.loss_by_feat_single(level, target, negative)
            image, slot = target[..., 4].nonzero(as_tuple=True)
            raw = level.permute(0, 2, 3, 1).reshape(len(level), -1, self.num_attrib)[image, slot]
            boxes, wanted = (
                self.bbox_coder.decode(priors[slot], values, stride)
                for values in (
                    torch.cat([raw[:, :2].sigmoid(), raw[:, 2:4].clamp(max=6)], 1),
                    target[image, slot, :4],
                )
            )
            for terms, loss in zip(
                losses.values(), (class_loss, confidence_loss, self.loss_bbox(boxes, wanted)), strict=True
            ):
                terms.append(loss / len(level))
        return losses
