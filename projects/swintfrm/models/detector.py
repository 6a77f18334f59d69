"""The detector that joins the parts."""

from typing import Any

import torch
from mmdet.models import SingleStageDetector
from mmdet.registry import MODELS

from swintfrm.models.dense_head import DenseHead
from swintfrm.models.wiring import channels_of, check_fit, check_neck, strides_of, trial_image, trial_run


@MODELS.register_module()
class ShipNet(SingleStageDetector):
    """A one-stage detector that tells its neck and head the widths and strides of the part before them.

    So one backbone setting scales the whole model, or adds or removes its stride-4 level. Any part may be a stock
    one or the user's own.

    Args:
        backbone, neck, bbox_head: The parts' configs. `in_channels` and `strides` may be left out of them.
        train_cfg, test_cfg: Passed to the head.
        data_preprocessor, init_cfg: As for any MMDetection detector.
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
        maps = trial_run(self.backbone, trial_image(self.backbone))
        check_neck(neck, maps)
        self.neck = MODELS.build(neck, default_args=dict(in_channels=channels_of(maps)))
        maps = trial_run(self.neck, maps)
        check_fit("bbox_head", bbox_head, maps)
        wiring = dict(in_channels=channels_of(maps)[0], train_cfg=train_cfg, test_cfg=test_cfg)
        if issubclass(MODELS.get(bbox_head["type"]) or object, DenseHead):
            wiring.update(in_channels=channels_of(maps), strides=strides_of(maps))
        self.bbox_head = MODELS.build(bbox_head, default_args=wiring)
        # Not self.to(): MMEngine's override takes every call for a change of device.
        for part in (self.backbone, self.neck, self.bbox_head):
            part.to(memory_format=torch.channels_last)
