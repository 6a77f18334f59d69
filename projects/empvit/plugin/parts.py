"""Every module that registers a part. MMPretrain's registries import this on first use."""

from empvit.data import class_count, datasets, metric, transforms
from empvit.models import backbones, baselines, series_branch
from mmship.training import parts as training

__all__ = ["backbones", "baselines", "class_count", "datasets", "metric", "series_branch", "training", "transforms"]
