"""Every module that registers a part. MMDetection's registries import this on first use."""

from mmship.training import parts as training
from swintfrm.data import dataset, transforms
from swintfrm.models import (
    anchor_free_head,
    anchor_head,
    anchors,
    assigners,
    backbone,
    baselines,
    detector,
    iefr_fpn,
    pan,
)
from swintfrm.plugin import metric

__all__ = [
    "anchor_free_head",
    "anchor_head",
    "anchors",
    "assigners",
    "backbone",
    "baselines",
    "dataset",
    "detector",
    "iefr_fpn",
    "metric",
    "pan",
    "training",
    "transforms",
]
