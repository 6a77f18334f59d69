import subprocess
import sys

import pytest
import torch
import torchvision
from mmcv import ops

from mmship.errors import UserError
from mmship.openmmlab import registration
from mmship.training.muon import MuonAdam


def assert_same_values_and_gradients(ours, theirs, *inputs):
    results = []
    for function in (ours, theirs):
        copies = [x.clone().requires_grad_() for x in inputs]
        output = function(*copies)
        results.append([output, *torch.autograd.grad((output**2).sum(), copies)])
    torch.testing.assert_close(*results, atol=1e-3, rtol=1e-3)


def test_nms():
    boxes, scores = (
        torch.tensor([[0.0, 0, 10, 10], [1, 0, 11, 10], [20, 0, 30, 10]]),
        torch.tensor([0.5, 0.9, 0.7]),
    )
    assert ops.nms(boxes, scores, 0.5)[1].tolist() == [1, 2]


def test_roi_align():
    rois = torch.tensor([[0.0, 1, 2, 17, 20], [1, 4, 4, 9, 30]])
    assert_same_values_and_gradients(
        lambda x: ops.roi_align(x, rois, (3, 4), 0.5),
        lambda x: torchvision.ops.roi_align(x, rois, (3, 4), 0.5, aligned=True),
        torch.randn(2, 3, 16, 12),
    )


@pytest.mark.parametrize("low", [torch.bfloat16, torch.float16])
def test_ops_take_the_mixed_types_that_autocast_gives(low):
    features, rois = torch.randn(1, 3, 16, 16).to(low).requires_grad_(), torch.tensor([[0.0, 1, 2, 13, 11]])
    shifted = torch.tensor([[0.0, 257.3, 33.1, 480.9, 301.7]])  # 16 bits cannot hold these edges
    for regions, scale in ((rois, 1), (shifted, 1 / 32)):
        with torch.autocast("cpu", low):
            pooled = ops.roi_align(features, regions, (3, 3), scale)
        exact = torchvision.ops.roi_align(features.float(), regions, (3, 3), scale, aligned=True)
        torch.testing.assert_close(pooled, exact.to(low))
        torch.testing.assert_close(*(torch.autograd.grad(x.sum(), features)[0] for x in (pooled, exact)))
    boxes = torch.tensor([[0.0, 0, 10, 10], [1, 0, 11, 10], [20, 0, 30, 10]])
    for box_type in (torch.float32, low):
        assert ops.nms(boxes.to(box_type), torch.tensor([0.5, 0.9, 0.7]).to(low), 0.5)[1].tolist() == [1, 2]


def test_deformable_convolution():
    assert_same_values_and_gradients(
        lambda x, offset, weight: ops.deform_conv2d(x, offset, weight, (1, 2), 1),
        lambda x, offset, weight: torchvision.ops.deform_conv2d(x, offset, weight, stride=(1, 2), padding=1),
        torch.randn(2, 3, 6, 8),
        torch.randn(2, 18, 6, 4),
        torch.randn(5, 3, 3, 3),
    )


def test_focal_loss():
    from mmdet.models.losses.focal_loss import py_sigmoid_focal_loss

    labels = torch.tensor([0, 2, 1, 2])  # 2 is the background
    assert_same_values_and_gradients(
        lambda x: ops.sigmoid_focal_loss(x, labels, 2.0, 0.25, None, "none"),
        lambda x: py_sigmoid_focal_loss(x, torch.eye(3)[labels, :2], reduction="none"),
        torch.randn(4, 2),
    )


def test_any_other_op_says_how_to_get_it():
    with pytest.raises(UserError, match=r"box_iou_rotated.*compiled mmcv"):
        ops.box_iou_rotated(torch.ones(1, 5), torch.ones(1, 5))


def test_a_mixed_install_is_named(monkeypatch, capsys):
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: [name] * name.endswith("mmengine"))
    registration._name_mixed_installs(sys)
    assert "both mmengine and onedl-mmengine" in capsys.readouterr().err


def test_the_numpy_stages_import_no_torch_yet_the_parts_are_registered_afterwards():
    script = (
        "import sys, swintfrm.search.scene, swintfrm.data.mosaic, empvit.inferencer\n"
        "assert not {'torch', 'mmengine'} & set(sys.modules)\n"
        "import mmdet.apis; from mmdet.registry import MODELS; assert MODELS.get('ShipNet')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_muon_takes_pytorchs_steps():
    torch.manual_seed(0)
    start, targets = [torch.randn(32, 48), torch.randn(32)], [torch.randn(32, 48), torch.randn(32)]
    ours, theirs = ([x.clone().requires_grad_() for x in start] for _ in range(2))
    optimisers = [
        MuonAdam(ours, lr=0.05, weight_decay=0.1),
        torch.optim.Muon(theirs[:1], lr=0.05, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(theirs[1:], lr=0.05, betas=(0.9, 0.99)),
    ]
    for _ in range(5):
        for values, target in zip(ours + theirs, targets * 2, strict=True):
            values.grad = values.detach() - target
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=0.005, rtol=0)
