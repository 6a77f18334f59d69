"""The registered data set."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmdet.datasets import BaseDetDataset
from mmdet.registry import DATASETS

from swintfrm.data.splits import LabelledImage, read_together


@DATASETS.register_module()
class ShipDataset(BaseDetDataset):
    """The `split` part (`train`, `val` or `test`) of any folder that `find_layout` recognises.

    `LoadImageFromFile` in the pipeline is replaced with `LoadSARImage`, so that every model sees the
    pixels that `mmship detect` would give it. The config keeps the name that DetInferencer looks for.

    Args:
        split_seed: Decides the parts that the set does not name itself.
        more_roots: Further sets, which are used together with `data_root`.
    """

    METAINFO = {"classes": ("ship",), "palette": [(255, 200, 0)]}  # noqa: RUF012

    def __init__(
        self,
        split: str,
        split_seed: int = 0,
        more_roots: Sequence[str] = (),
        pipeline: Sequence[dict[str, Any]] = (),
        **options: Any,
    ) -> None:
        self.split, self.split_seed, self.more_roots = split, split_seed, more_roots
        self.images: list[LabelledImage] = []
        steps = [dict(step, type="LoadSARImage") if step["type"] == "LoadImageFromFile" else step for step in pipeline]
        super().__init__(pipeline=steps, serialize_data=False, **options)

    def load_data_list(self) -> list[dict[str, Any]]:
        roots = [Path(root) for root in (self.data_root, *self.more_roots)]
        images = read_together(roots, self.metainfo["classes"], self.split_seed, self.split)
        self.images = [image.at_network_scale() for image in images]
        return [
            {
                "img_id": index,
                "img_path": str(image.path),
                "width": image.width,
                "height": image.height,
                "instances": [
                    {"bbox": box, "bbox_label": label, "ignore_flag": 0}
                    for box, label in zip(image.boxes.tolist(), image.labels.tolist(), strict=True)
                ],
            }
            for index, image in enumerate(self.images)
        ]

    def prepare_data(self, idx: int) -> Any:
        info = self.get_data_info(idx)
        # A function, because transforms that cache samples deep-copy them.
        packed = self.pipeline({**info, "labelled_images": lambda: self.images})
        if self.test_mode:  # ShipMetric scores against the labels as read, whatever the pipeline did
            packed["data_samples"].set_metainfo({"labelled_image": self.images[info["img_id"]]})
        return packed
