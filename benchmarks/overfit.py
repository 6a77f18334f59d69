"""Each detector written here, at full size, must be able to learn four real images by heart."""

import numpy as np
import torch
from measuring import data_parser, store
from mmdet.structures import DetDataSample
from mmengine import DefaultScope
from mmengine.structures import InstanceData

from mmship.allocator import keep_freed_memory
from mmship.openmmlab.building import build_from_config
from mmship.training.configs import load_config, unfreeze
from mmship.training.precision import has_native_bfloat16
from swintfrm.data.outlines import ship_outlines, visible_boxes
from swintfrm.data.scoring import Matches, ScoredImage
from swintfrm.data.splits import LabelledImage, Splits
from swintfrm.imagery.reading import read_image
from swintfrm.models.graph import unscaled_sample
from swintfrm.results.detections import Detections

CONFIGS = (
    "shipnet-l_ssdd",
    "yolov5l_ssdd",
    "yolov4_ssdd",
    "centernet_ssdd",
    "centernet-pp_ssdd",
    "dapn_ssdd",
    "cr2a-net_ssdd",
)
SIDE, MOST_STEPS, CHECK_EVERY = 96, 400, 20


def crop(image: LabelledImage) -> tuple[torch.Tensor, DetDataSample]:
    left, top = (image.boxes[0, :2] - 30).clip(0, (image.width - SIDE, image.height - SIDE)).astype(int)
    boxes, visible = visible_boxes(ship_outlines(image.boxes, None) - (left, top), SIDE, SIDE)
    sample = unscaled_sample((SIDE, SIDE))
    sample.gt_instances = InstanceData(
        bboxes=torch.tensor(boxes[visible]).float(), labels=torch.tensor(image.labels[visible])
    )
    return torch.tensor(read_image(image.path, 3)[top : top + SIDE, left : left + SIDE]).permute(2, 0, 1) / 255, sample


def overfit(config: str, images: torch.Tensor, samples: list[DetDataSample]) -> dict[str, float]:
    cfg = load_config(config)
    unfreeze(cfg.model)
    if two_stage := "roi_head" in cfg.model:  # a small crop needs few proposals
        cfg.model.train_cfg.rpn_proposal.max_per_img = cfg.model.test_cfg.rpn.max_per_img = 16
    torch.manual_seed(0)
    model = build_from_config(cfg.model, "detection")
    model.init_weights()
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 0.5  # the batch never changes
    optimiser = torch.optim.Adam(model.parameters(), 2e-4 if two_stage else 5e-4, fused=True)
    for step in range(1, MOST_STEPS + 1):
        with torch.autocast("cpu", enabled=has_native_bfloat16("cpu") and not two_stage and "centernet" not in config):
            loss, _ = model.parse_losses(model.train()(images, samples, mode="loss"))
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        if step % CHECK_EVERY == 0:
            with torch.no_grad():
                pairs = [
                    (x.gt_instances.numpy(), x.pred_instances.numpy())
                    for x in model.eval()(images, samples, mode="predict")
                ]
            scored = [
                ScoredImage(truth.bboxes, truth.labels, Detections(found.bboxes, found.scores, found.labels))
                for truth, found in pairs
            ]
            if (ap50 := Matches(scored).ap()["ap50"]) > 0.99:
                break
    print(config, step, ap50, flush=True)
    return {"steps": step, "ap50": ap50}


def main() -> None:
    keep_freed_memory()
    test = Splits(data_parser(__doc__).parse_args().data / "SSDD").read("val")
    chosen = [image for image in test if 16 < np.ptp(image.boxes[0].reshape(2, 2), axis=0).min() < 30][:4]
    images, samples = zip(*map(crop, chosen), strict=True)
    with DefaultScope.overwrite_default_scope("mmdet"):
        store(
            "overfit",
            {"configs": {config: overfit(config, torch.stack(images), list(samples)) for config in CONFIGS}},
        )


if __name__ == "__main__":
    main()
