"""Every module that registers a part. MMPretrain's registries import this on first use."""

from empvit.data import datasets, metric, transforms
from empvit.models import backbones, baselines
from mmship.training import parts as training

__all__ = ["backbones", "baselines", "datasets", "metric", "training", "transforms"]
