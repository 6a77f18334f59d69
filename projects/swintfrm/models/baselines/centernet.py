"""MMDetection's CenterNet head, for the input that the other detectors get."""

from typing import Any

import numpy as np
from mmdet.models import CenterNetHead
from mmdet.registry import MODELS


@MODELS.register_module()
class ResizedCenterNetHead(CenterNetHead):
    """The stock head expects the `border` of its own centring transform, which is none here."""

    def _predict_by_feat_single(self, heatmap: Any, sizes: Any, offsets: Any, meta: Any, **options: Any) -> Any:
        return super()._predict_by_feat_single(heatmap, sizes, offsets, {**meta, "border": np.zeros(4)}, **options)
