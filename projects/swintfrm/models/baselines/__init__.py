"""The parts of the paper's baselines that MMDetection lacks."""

from swintfrm.models.baselines import cfar, dapn, foreground, yolov4

__all__ = ["cfar", "dapn", "foreground", "yolov4"]
