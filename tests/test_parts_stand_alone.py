"""Each registered backbone, neck and head works in a plain config, beside stock parts."""

import inspect
from importlib import import_module

import pytest
import torch
from mmengine import Config, DefaultScope
from mmpretrain.structures import DataSample

from mmship.errors import UserError
from mmship.openmmlab.building import build_from_config
from mmship.training.configs import load_config, stock_model, unfreeze
from swintfrm.models.wiring import check_wiring

RETINANET, FASTER_RCNN = "retinanet/retinanet_r18_fpn_1x_coco.py", "faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py"
RESNET, RESNET_WIDTHS = dict(type="ResNet", depth=18, out_indices=(1, 2, 3)), [128, 256, 512]
SWIN = dict(type="SwinTYOLOv5", widen_factor=0.125, deepen_factor=0.33)
NMS = dict(score_thr=0.0, nms_pre=100, nms=dict(type="nms", iou_threshold=0.6), max_per_img=20)
ON_FPN = dict(num_classes=1, in_channels=32, strides=(8, 16, 32))


def under(config, backbone, widths, **neck):
    model = stock_model(config)
    model.update(backbone=backbone, neck=dict(model["neck"], in_channels=widths, **neck))
    if config == FASTER_RCNN:
        model["train_cfg"]["rpn_proposal"]["max_per_img"] = model["test_cfg"]["rpn"]["max_per_img"] = 10
    return model


def on_resnet(neck, config=RETINANET, **head):
    model = stock_model(config)
    model.update(
        backbone=RESNET, neck=dict(neck, in_channels=RESNET_WIDTHS), bbox_head=dict(model["bbox_head"], **head)
    )
    return model


def on_fpn(head, assigner):
    neck = dict(type="FPN", in_channels=RESNET_WIDTHS, out_channels=32, num_outs=3)
    parts = dict(backbone=RESNET, neck=neck, bbox_head=head, train_cfg=dict(assigner=dict(type=assigner)), test_cfg=NMS)
    return dict(type="SingleStageDetector", **parts)


def stock_with(config, **changes):
    model = stock_model(config)
    return model | {part: dict(model[part], **change) for part, change in changes.items()}


YOLOV3 = "yolo/yolov3_d53_8xb8-320-273e_coco.py"
DETECTORS = {
    "SwinTYOLOv5": under(RETINANET, SWIN, [16, 32, 64, 128]),
    "SwinTYOLOv5 under Faster R-CNN": under(FASTER_RCNN, SWIN, [16, 32, 64, 128]),
    "CSPDarknet53": under(RETINANET, dict(type="CSPDarknet53"), [256, 512, 1024], start_level=0),
    "EMPViT under RetinaNet": under(
        RETINANET, dict(type="mmpretrain.EMPViT", out_indices=(0, 1, 2, 3)), [96, 176, 216, 216]
    ),
    "IEFRFPN": on_resnet(dict(type="IEFRFPN", out_channels=256, num_outs=5)),
    "DenseAttentionPyramid": on_resnet(dict(type="DenseAttentionPyramid", out_channels=256, num_outs=5)),
    "YOLOv5PAN": dict(
        on_fpn(dict(ON_FPN, type="YOLOv5AnchorHead", in_channels=RESNET_WIDTHS), "SideRatioAssigner"),
        neck=dict(type="YOLOv5PAN", in_channels=RESNET_WIDTHS, depth=1),
    ),
    "YOLOv4PAN": on_resnet(dict(type="YOLOv4PAN"), YOLOV3, in_channels=[256, 128, 64]),
    "YOLOv5AnchorHead": on_fpn(dict(ON_FPN, type="YOLOv5AnchorHead"), "SideRatioAssigner"),
    "TaskAlignedEdgeHead": on_fpn(
        dict(
            ON_FPN,
            type="TaskAlignedEdgeHead",
            loss_bbox=dict(type="GIoULoss"),
            loss_edges=dict(type="DistributionFocalLoss"),
        ),
        "BatchTaskAlignedAssigner",
    ),
    "YOLOv4Head": on_resnet(
        dict(type="YOLOV3Neck", num_scales=3, out_channels=[512, 256, 128]),
        YOLOV3,
        type="YOLOv4Head",
        loss_bbox=dict(type="CIoULoss"),
    )
    | dict(neck=dict(type="YOLOV3Neck", num_scales=3, in_channels=[512, 256, 128], out_channels=[512, 256, 128])),
    "ResizedCenterNetHead": stock_with(
        "centernet/centernet_r18_8xb16-crop512-140e_coco.py", bbox_head=dict(type="ResizedCenterNetHead")
    ),
}
VIT = dict(image_size=64, patch_size=16, dim=32, depth=1, heads=2, mlp_dim=32)
CLASSIFIERS = {
    "EMPViT": ({}, 216),
    "MPViT": ({}, 216),
    "GoogLeNet": ({}, 1024),
    "LocalViT": (VIT, 32),
    "DeepViT": (VIT, 32),
    "SeriesCNN": ({}, 128),
}


def our_parts():
    libraries = [import_module(f"{name}.registry").MODELS for name in ("mmdet", "mmpretrain")]
    for registry in libraries:
        registry.import_from_location()
    parts = {name: part for registry in libraries for name, part in registry.module_dict.items()}
    return {name: part for name, part in parts.items() if part.__module__.startswith(("swintfrm", "empvit"))}


def test_every_part_is_tried_here_and_documents_its_arguments():
    parts = our_parts()
    whole_models = {"ShipNet", "CenterNetPP", "CR2ANet", "CFAR", "FieldAndSeriesClassifier"}
    assert parts.keys() - whole_models <= {*DETECTORS, *CLASSIFIERS, "FieldAndSeriesHead"}
    for name, part in parts.items():
        arguments = inspect.signature(part).parameters if "__init__" in vars(part) else {}
        assert [x for x in arguments if x not in part.__doc__ and x not in ("init_cfg", "parts")] == [], name


@pytest.mark.parametrize("name", DETECTORS)
def test_a_detector_part_learns_and_predicts(name, det_batch):
    config, (images, samples) = DETECTORS[name], det_batch()
    unfreeze(config)
    model = build_from_config(config, "detection")
    model.init_weights()
    check_wiring(model, config)
    (ours,) = (part for part in model.children() if type(part).__name__ == name.split()[0])
    before = [parameter.detach().clone() for parameter in ours.parameters()]
    with DefaultScope.overwrite_default_scope("mmdet"):
        model.parse_losses(model(images, samples, mode="loss"))[0].backward()
        torch.optim.SGD(model.parameters(), 1e-3).step()
        with torch.no_grad():
            found = model.eval()(images, samples, mode="predict")[0].pred_instances
    assert all(parameter.grad is not None and parameter.grad.isfinite().all() for parameter in ours.parameters())
    assert any((old != new).any() for old, new in zip(before, ours.parameters(), strict=True))
    assert len(found.scores) and found.bboxes.isfinite().all()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifier_backbone_learns_and_predicts(name):
    if name in ("LocalViT", "DeepViT"):
        pytest.importorskip("vit_pytorch")
    options, width = CLASSIFIERS[name]
    neck = dict(type="GlobalAveragePooling") if "MPViT" in name else None
    head = dict(type="LinearClsHead", num_classes=3, in_channels=width)
    config = dict(type="ImageClassifier", backbone=dict(options, type=name), neck=neck, head=head)
    model, images = build_from_config(config, "classification"), torch.rand(2, 3, 64, 64)
    images = images[:, :1, :1] if name == "SeriesCNN" else images
    model(images, [DataSample().set_gt_label(label) for label in (0, 2)], mode="loss")["loss"].backward()
    assert next(model.backbone.parameters()).grad.any()
    assert model.eval()(images, mode="predict")[0].pred_score.sum().item() == pytest.approx(1)


def test_the_series_branch_learns_beside_a_stock_backbone():
    head = dict(type="FieldAndSeriesHead", num_classes=3, in_channels=512)
    stock = dict(backbone=dict(type="ResNet", depth=18), neck=dict(type="GlobalAveragePooling"))
    model = build_from_config(dict(stock, type="FieldAndSeriesClassifier", head=head), "classification")
    inputs, samples = torch.rand(2, 4, 32, 32, requires_grad=True), [DataSample().set_gt_label(x) for x in (0, 2)]
    losses = model(inputs, samples, mode="loss")
    field, series = (torch.autograd.grad(losses[f"loss_{name}"], inputs)[0] for name in ("field", "series"))
    assert field[:, :3].any() and not field[:, 3].any()
    assert series[:, 3, :8].all() and not series[:, 3, 8:].any() and not series[:, :3].any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model.neck.in_channels": [64, 96, 256]}, r"neck.in_channels is \[64, 96, 256\].*\[64, 96, 128\]"),
        ({"model.bbox_head.strides": [4, 8, 16]}, r"bbox_head.strides is \[4, 8, 16\].*\[8, 16, 32\]"),
    ],
)
def test_shipnet_names_a_part_that_does_not_fit(change, message):
    with pytest.raises(UserError, match=message):
        build_from_config(load_config("shipnet-n_ssdd", change).model, "detection")


def test_a_misfit_under_a_stock_detector_is_named_before_training(mmship, ship_set):
    cfg = load_config("retinanet_ssdd")
    cfg.model = under(RETINANET, SWIN, [16, 32, 64, 128], start_level=0)
    Config.dump(cfg, "misfit.py")
    error = mmship("train", "misfit.py", "--data", ship_set, status=2).err
    assert "bbox_head.anchor_generator.strides is [8, 16, 32, 64, 128]" in error and "[4, 8, 16, 32, 64]" in error
