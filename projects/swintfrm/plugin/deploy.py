"""How the shared export procedure applies to detectors."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmdeploy.core import FUNCTION_REWRITER
from torch import Tensor
from torchvision.ops import box_iou

from mmship.errors import UserError
from mmship.export.task import ExportTask
from mmship.model_file import ModelFile
from mmship.runtimes.network import Outputs
from swintfrm.data.simulate import simulate_scene
from swintfrm.data.splits import Splits
from swintfrm.imagery.inputs import list_images
from swintfrm.imagery.network_input import InputScaling
from swintfrm.imagery.reading import as_image, read_image
from swintfrm.models.graph import build_graph, unscaled_sample
from swintfrm.results.detections import NEVER_CUT, Detections, read_outputs, vote

_CALIBRATION_IMAGES = 128
_NO_LIMIT = 1_000_000


def _best(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Indices into (batch, boxes) of the `count` best of each image, or more if more reach `NEVER_CUT`."""
    needed = (scores >= NEVER_CUT).sum(1).max().clamp(min=count)
    image = torch.arange(scores.shape[0], device=scores.device)[:, None]
    return image, scores.sort(descending=True).indices[:, :needed]


@FUNCTION_REWRITER.register_rewriter("swintfrm.models.dense_head.DenseHead.predict_by_feat")
def _predict_in_graph(self: Any, levels: list[Tensor], *unused: Any, **options: Any) -> tuple[Tensor, Tensor]:
    from mmdeploy.mmcv.ops import multiclass_nms

    cfg = self.test_cfg
    boxes, scores = self.decode(levels)
    image, best = _best(scores.amax(-1), cfg.nms_pre)
    boxes, scores = boxes[image, best], scores[image, best]
    dets, labels = multiclass_nms(boxes, scores, _NO_LIMIT, cfg.nms.iou_threshold, cfg.score_thr, -1, -1)
    image, best = _best(dets[..., 4], cfg.max_per_img)
    dets, labels = dets[image, best], labels[image, best]
    if not cfg.get("vote_iou"):
        return dets, labels
    weights = (scores * (scores >= cfg.score_thr)).transpose(1, 2)[image, labels.long().clamp(min=0)]
    return torch.cat([vote(dets[..., :4], boxes, weights, cfg.vote_iou), dets[..., 4:]], -1), labels


@FUNCTION_REWRITER.register_rewriter("torch.nn.functional.adaptive_max_pool2d")
def _pool_by_a_fixed_factor(x: Tensor, output_size: Any, return_indices: bool = False) -> Tensor:
    """ONNX has no adaptive pooling. Between Libra R-CNN's pyramid levels, the factor never changes."""
    return torch.nn.functional.max_pool2d(x, int(x.shape[-1]) // int(output_size[-1]))


def _image_paths(model_file: ModelFile, data: Path) -> list[Path]:
    """A labelled set's training images, so that its test images stay unseen; otherwise all images."""
    try:
        paths = [image.path for image in Splits(data, model_file.classes).read("train")]
    except UserError:
        paths = [Path(path) for path in list_images(str(data))]
    return paths[:: -(-len(paths) // _CALIBRATION_IMAGES)]


def _found_in(wanted: Detections, among: Detections, quantised: bool) -> np.ndarray:
    overlap = box_iou(torch.tensor(wanted.boxes), torch.tensor(among.boxes)).numpy() > (0.7 if quantised else 0.95)
    flat = (np.abs(wanted.boxes[:, None] - among.boxes) < 0.1).all(2)  # boxes without area have no IoU
    same_score = np.abs(wanted.scores[:, None] - among.scores) < (0.15 if quantised else 0.005)
    # Between equal scores, as in a barely trained model, NMS may keep either box.
    tied = (np.abs(wanted.scores[:, None] - wanted.scores) <= 1e-6 * wanted.scores).sum(1, keepdims=True) > 1
    return ((overlap | flat | tied) & same_score & (wanted.labels[:, None] == among.labels)).any(1)


def _agreement(
    model_file: ModelFile, image: np.ndarray, expected: Outputs, given: Outputs, quantised: bool
) -> tuple[int, int]:
    """Each side's reported ships, and at least its best candidate, must be on the other side."""
    sides = [read_outputs(outputs, model_file.model["test_cfg"], 0) for outputs in (expected, given)]
    _, height, width = image.shape
    # Some graphs leave clipping to the code after them.
    sides = [found._replace(boxes=found.boxes.clip(0, (width, height, width, height))) for found in sides]
    matches = np.concatenate(
        [
            _found_in(one.above(min(model_file.threshold, one.scores.max(initial=0))), other, quantised)
            for one, other in (sides, sides[::-1])
        ]
    )
    return int(matches.sum()), len(matches)


def export_task(model_file: ModelFile, data: Path | None) -> ExportTask:
    scaling = InputScaling(**model_file.input)
    if data:
        images = [read_image(path, scaling.channels) for path in _image_paths(model_file, data)]
    else:
        images = [as_image(simulate_scene(*size)[0], scaling.channels) for size in ((480, 352), (320, 512))]
    inputs = [scaling.prepare(image) for image in images]
    pipeline: list[dict[str, Any]] = [
        dict(type="LoadImageFromFile", color_type="grayscale" if scaling.channels == 1 else "color")
    ]
    if scaling.scale:
        pipeline.append(dict(type="Resize", scale=scaling.scale, keep_ratio=scaling.keep_ratio))
    if scaling.pad_size:
        pipeline.append(dict(type="Pad", size=scaling.pad_size))
    return ExportTask(
        build_graph=build_graph,
        inputs=inputs,
        inputs_name=str(data or "simulated scenes"),
        sdk_pipeline=[*pipeline, dict(type="PackDetInputs")],
        trace_arguments=dict(data_samples=[unscaled_sample(inputs[0].shape[1:])], mode="predict"),
        agreement=partial(_agreement, model_file),
    )
