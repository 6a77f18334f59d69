"""What the two heads share: batched ground truth, cell grids and non-maximum suppression."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from mmdet.structures import SampleList
from mmdet.structures.bbox import get_box_tensor
from mmengine.model import BaseModule
from mmengine.structures import InstanceData
from torch import Tensor

from swintfrm.results.detections import select_detections


class Truth(NamedTuple):
    """The ships of a whole batch."""

    images: Tensor
    """(ships,) index of each ship's image."""
    boxes: Tensor
    """(ships, 4) corners in input pixels."""
    labels: Tensor

    @classmethod
    def of(cls, samples: SampleList) -> Truth:
        ships = [sample.gt_instances for sample in samples]
        return cls(
            torch.cat([torch.full_like(found.labels, index) for index, found in enumerate(ships)]),
            torch.cat([get_box_tensor(found.bboxes) for found in ships]),
            torch.cat([found.labels for found in ships]),
        )


def cell_grid(level: Tensor) -> Tensor:
    """(height x width, 2) column and row of each cell of a (batch, channels, height, width) map."""
    rows, columns = (torch.arange(side, device=level.device) for side in level.shape[2:])
    row, column = torch.meshgrid(rows, columns, indexing="ij")
    return torch.stack([column, row], -1).reshape(-1, 2).float()


class DenseHead(BaseModule, ABC):
    """A one-stage head. `forward` gives a one-item tuple, as MMDetection's heads give one list per output."""

    def __init__(self, num_classes: int, strides: Sequence[int], test_cfg: Any, init_cfg: Any) -> None:
        super().__init__(init_cfg)
        self.num_classes = num_classes
        self.strides = tuple(strides)
        self.test_cfg = test_cfg

    @abstractmethod
    def decode(self, levels: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Boxes (batch, candidates, 4) in input pixels, and scores (batch, candidates, classes)."""

    def decode_likely(self, levels: Sequence[Tensor], min_score: float) -> tuple[Tensor, Tensor]:
        """`decode`, which may leave out the candidates that score under `min_score` in every image."""
        return self.decode(levels)

    @abstractmethod
    def loss_by_feat(self, levels: Sequence[Tensor], truth: Truth) -> dict[str, Tensor]: ...

    def loss(self, maps: Sequence[Tensor], samples: SampleList) -> dict[str, Tensor]:
        (levels,) = self(maps)
        with torch.autocast(maps[0].device.type, enabled=False):  # half precision cannot hold a box edge
            return self.loss_by_feat([level.float() for level in levels], Truth.of(samples))

    def predict(self, maps: Sequence[Tensor], samples: SampleList, rescale: bool = False) -> Any:
        (levels,) = self(maps)
        return self.predict_by_feat(levels, [sample.metainfo for sample in samples], rescale=rescale)

    def predict_by_feat(
        self, levels: Sequence[Tensor], batch_img_metas: list[dict[str, Any]], rescale: bool = False
    ) -> list[InstanceData]:
        with torch.autocast(levels[0].device.type, enabled=False):
            boxes, scores = self.decode([level.float() for level in levels])
        return [self._select(*image, rescale) for image in zip(boxes, scores, batch_img_metas, strict=True)]

    def _select(self, boxes: Tensor, scores: Tensor, meta: dict[str, Any], rescale: bool) -> InstanceData:
        found = select_detections(boxes.detach().cpu().numpy(), scores.detach().cpu().numpy(), self.test_cfg)
        boxes, scores, labels = (torch.from_numpy(values).to(boxes.device) for values in found)
        if rescale:
            boxes = boxes / boxes.new_tensor(meta.get("scale_factor", (1, 1))).repeat(2)
        height, width = meta["ori_shape" if rescale else "img_shape"][:2]
        boxes = boxes.clamp(min=0).minimum(boxes.new_tensor([width, height, width, height]))
        return InstanceData(bboxes=boxes, scores=scores, labels=labels)[(boxes[:, 2:] > boxes[:, :2]).all(1)]
