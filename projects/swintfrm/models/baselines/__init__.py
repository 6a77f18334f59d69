"""The parts of the paper's baselines that MMDetection lacks."""

from swintfrm.models.baselines import centernet, cfar, dapn, foreground, yolov4

__all__ = ["centernet", "cfar", "dapn", "foreground", "yolov4"]
