"""The detector that joins the parts."""

from typing import Any

import torch
from mmdet.models import SingleStageDetector
from mmdet.registry import MODELS


@MODELS.register_module()
class ShipNet(SingleStageDetector):
    """A one-stage detector whose neck and head take their widths and strides from the backbone.

    So one backbone setting scales the whole model, or adds or removes its stride-4 level.
    """

    def __init__(
        self,
        backbone: dict[str, Any],
        neck: dict[str, Any],
        bbox_head: dict[str, Any],
        train_cfg: Any = None,
        test_cfg: Any = None,
        data_preprocessor: Any = None,
        init_cfg: Any = None,
    ) -> None:
        super(SingleStageDetector, self).__init__(data_preprocessor, init_cfg)
        self.train_cfg, self.test_cfg = train_cfg, test_cfg
        self.backbone = MODELS.build(backbone)
        self.neck = MODELS.build(neck, default_args=dict(in_channels=self.backbone.out_channels))
        wiring = dict(in_channels=self.neck.out_channels, strides=self.backbone.out_strides)
        self.bbox_head = MODELS.build(bbox_head, default_args=dict(wiring, train_cfg=train_cfg, test_cfg=test_cfg))
        # Not self.to(): MMEngine's override takes every call for a change of device.
        for part in (self.backbone, self.neck, self.bbox_head):
            part.to(memory_format=torch.channels_last)
