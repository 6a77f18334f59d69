import copy

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode
from torchvision.ops import batched_nms, box_iou

from mmship.openmmlab.building import build_from_config
from mmship.runtimes.folding import fold_linear_layers
from mmship.runtimes.tracing import trace_to_onnx
from mmship.training.configs import load_config
from swintfrm import ShipInferencer
from swintfrm.models.graph import build_graph
from swintfrm.results.detections import select_detections


def build(name, **options):
    return build_from_config(load_config(name, options).model, "detection")


def test_yolov5l_has_the_published_parameter_count():
    with torch.device("meta"):
        model = build("yolov5l_ssdd")
    assert sum(parameter.numel() for parameter in model.parameters()) == 46_138_294


def test_small_model_costs_about_3_gflops():
    model = build("shipnet-n_ssdd").eval()
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        model(torch.zeros(1, 1, 640, 640))
    assert counter.get_total_flops() < 3.15e9


@pytest.mark.parametrize(
    "switch",
    [
        {"backbone.c2f": False},
        {"backbone.swin": False},
        {"neck.iem": False},
        {"neck.frm": False},
        {"bbox_head.g3conv": False},
        {"backbone.out_indices": (1, 2, 3)},
    ],
)
def test_each_switch_changes_the_model_and_any_size_works(switch):
    whole, model = (
        build("narrow-shipnet_ssdd"),
        build("narrow-shipnet_ssdd", **{f"model.{k}": v for k, v in switch.items()}),
    )
    assert model.state_dict().keys() != whole.state_dict().keys()
    boxes, scores = build_graph(model.eval())(torch.rand(1, 1, 75, 131))
    assert boxes.shape[:2] == scores.shape[:2] and boxes.isfinite().all()


@pytest.mark.parametrize("name", ["narrow-shipnet_ssdd", "shipnet-n_ssdd"])
def test_a_batch_without_ships_has_a_finite_loss(name, det_batch):
    model = build(name)
    loss, _ = model.parse_losses(model(*det_batch(1, boxes=()), mode="loss"))
    loss.backward()
    assert torch.isfinite(loss) and all(p.grad is None or p.grad.isfinite().all() for p in model.parameters())


BLANK_AND_SATURATED = [np.full((160, 224), grey, np.uint8) for grey in (0, 25, 255)]


@pytest.mark.parametrize("model", ["shipnet-n_ssdd", "shipnet-n-harbours_ssdd"])
def test_the_shipped_detectors_find_nothing_in_a_blank_or_saturated_image(model):
    found = ShipInferencer(model, runtime="torch")(BLANK_AND_SATURATED)["predictions"]
    assert [len(ships["scores"]) for ships in found] == [0, 0, 0]


@pytest.mark.parametrize("name", ["narrow-shipnet_ssdd", "narrow-yolov5_ssdd", "shipnet-n_ssdd"])
def test_no_head_amplifies_maps_that_are_unlike_those_of_training(name):
    """A blank or saturated image gives such maps. Five times the input must not give 5^4 times the output."""
    torch.manual_seed(0)
    model = build(name).eval()
    for parameter in model.bbox_head.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    maps = [torch.randn_like(level) for level in model.extract_feat(torch.zeros(1, 1, 128, 128))]
    usual, unusual = (model.bbox_head([gain * level for level in maps])[0] for gain in (1, 5))
    assert all(far.abs().max() < 8 * near.abs().max() for near, far in zip(usual, unusual, strict=True))


def test_folding_and_tracing_keep_the_outputs_at_other_sizes(tmp_path):
    model, images = build("narrow-shipnet_ssdd"), torch.rand(2, 1, 96, 64)
    for _ in range(3):
        model(images)  # moves the batch-norm statistics
    folded = build_graph(fold_linear_layers(copy.deepcopy(model.eval()))).eval().requires_grad_(False)
    torch.testing.assert_close(folded(images), build_graph(model)(images), atol=1e-3, rtol=1e-4)
    assert trace_to_onnx(folded, tmp_path / "model.onnx")


@pytest.mark.parametrize("seed", range(5))
def test_nms_equals_torchvisions(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 100, (300, 2))
    boxes = np.float32(np.hstack([corners, corners + rng.uniform(2, 40, (300, 2))]))
    scores = rng.random((300, 2), np.float32)
    cfg = dict(score_thr=0.0, nms_pre=600, nms=dict(iou_threshold=0.5), max_per_img=600)
    kept = batched_nms(torch.tensor(boxes.repeat(2, 0)), torch.tensor(scores.ravel()), torch.arange(600) % 2, 0.5)
    np.testing.assert_array_equal(select_detections(boxes, scores, cfg).scores, scores.ravel()[kept])


@pytest.mark.parametrize("seed", range(5))
def test_a_voted_box_is_the_mean_of_its_class_nearby_at_any_threshold(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 200, (10, 2))
    boxes = np.float32(np.hstack([corners, corners + 30]).repeat(20, 0) + rng.normal(0, 2, (200, 4)))
    scores = rng.random((200, 2), np.float32)
    cfg = dict(score_thr=0.1, nms_pre=400, nms=dict(iou_threshold=0.6), max_per_img=400)
    plain, voted = (select_detections(boxes, scores, cfg | extra) for extra in ({}, {"vote_iou": 0.7}))
    near = box_iou(torch.tensor(plain.boxes), torch.tensor(boxes)).numpy() > 0.7
    weights = near * (scores * (scores >= 0.1)).T[plain.labels]
    np.testing.assert_allclose(voted.boxes, [np.average(boxes, 0, row) for row in weights], atol=1e-3)
    np.testing.assert_array_equal(voted.scores, plain.scores)
    confident = select_detections(boxes, scores, cfg | {"vote_iou": 0.7}, 0.8)
    np.testing.assert_allclose(confident.boxes, voted.above(0.8).boxes, atol=1e-3)


def test_decoding_only_the_likely_cells_loses_none_of_them():
    head, generator = build("shipnet-n_ssdd").bbox_head, torch.Generator().manual_seed(0)
    levels = [torch.randn(2, 49, 2 * side, 3 * side, generator=generator) for side in (8, 4, 2)]
    (boxes, scores), likely = head.decode(levels), head.decode_likely(levels, 0.6)
    kept = scores.amax((0, 2)) >= 0.6
    assert 0 < kept.sum() < len(kept)
    torch.testing.assert_close(likely, (boxes[:, kept], scores[:, kept]))


def test_voting_leaves_a_box_without_area_where_it_is():
    cfg = dict(score_thr=0.1, nms_pre=9, nms=dict(iou_threshold=0.6), max_per_img=9, vote_iou=0.7)
    box = np.float32([[5, 6, 5, 9]])
    np.testing.assert_allclose(select_detections(box, np.float32([[0.9]]), cfg).boxes, box, atol=1e-4)
