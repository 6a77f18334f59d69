"""The registered transforms, each a thin wrapper of a NumPy function."""

from pathlib import Path
from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.registry import TRANSFORMS

from mmship.training.randomness import worker_rng
from swintfrm.data.mosaic import MosaicMaker, MosaicRecipe
from swintfrm.imagery.reading import as_image, read_image
from swintfrm.imagery.zoom import resized


@TRANSFORMS.register_module()
class LoadSARImage(BaseTransform):
    """`LoadImageFromFile` for any bit depth, reading pixels as `mmship detect` does, at the data set's size."""

    def __init__(self, color_type: str = "color", to_float32: bool = False, backend_args: Any = None) -> None:
        self.channels = 1 if color_type == "grayscale" else 3
        self.dtype = np.float32 if to_float32 else np.uint8

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        image = read_image(Path(results["img_path"]), self.channels)
        if "width" in results:
            image = resized(image, results["width"], results["height"])
        image = image.astype(self.dtype)
        return {**results, "img": image, "img_shape": image.shape[:2], "ori_shape": image.shape[:2]}


@TRANSFORMS.register_module()
class ShipMosaic(BaseTransform):
    """Starts a ShipDataset's training pipeline with a grey mosaic. It takes `MosaicRecipe`'s fields."""

    def __init__(self, channels: int = 1, **recipe: Any) -> None:
        self.channels = channels
        self.recipe = MosaicRecipe(**recipe)
        self._maker: MosaicMaker | None = None

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        rng = worker_rng(results["sample_idx"])
        self._maker = self._maker or MosaicMaker(results["labelled_images"](), self.recipe, rng)
        self._maker.rng = rng
        image, boxes, labels = self._maker()
        return {
            "img": as_image(image, self.channels),
            "img_shape": image.shape,
            "gt_bboxes": boxes,
            "gt_bboxes_labels": labels,
            "gt_ignore_flags": np.zeros(len(labels), bool),  # MMDetection's anchor heads fail without them
        }
