import pytest
import torch
from mmdet.models.backbones.swin import SwinBlock as MMDetSwinBlock
from mmengine import DefaultScope
from mmpretrain.models.backbones.hornet import gnConv
from torch import nn
from torch.nn.functional import conv2d, interpolate
from torchvision.ops import complete_box_iou_loss

from swintfrm.models.anchor_head import YOLOv5AnchorHead
from swintfrm.models.assigners import BatchTaskAlignedAssigner, SideRatioAssigner
from swintfrm.models.blocks import C2f
from swintfrm.models.dense_head import Truth
from swintfrm.models.frm import FRM
from swintfrm.models.gated_conv import GatedConv
from swintfrm.models.swin import STCSPC, SwinBlock


@pytest.fixture(autouse=True)
def _scope():
    with DefaultScope.overwrite_default_scope("mmdet"):
        yield


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def test_sizes():
    assert count(C2f(128, 128, 3, True)) == 279_808
    assert count(C2f(256, 256, 6, True)) == 2_101_248
    assert count(GatedConv(128, depthwise_layers=1)) == 71_168
    assert count(STCSPC(512, 6)) == pytest.approx(5.34e6, rel=0.002)


@pytest.mark.parametrize("shifted", [False, True])
def test_swin_block_equals_mmdetections(shifted):
    ours, theirs = SwinBlock(64, shifted), MMDetSwinBlock(64, 2, 256, window_size=8, shift=shifted).eval()
    nn.init.normal_(ours.attention[1].bias_table)
    for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        other.data = mine.data
    x = torch.randn(2, 64, 16, 24)
    expected = theirs(x.flatten(2).transpose(1, 2), (16, 24)).transpose(1, 2).reshape(x.shape)
    torch.testing.assert_close(ours(x), expected, atol=1e-4, rtol=1e-4)


def test_gated_conv_equals_hornets():
    ours, theirs = GatedConv(32, depthwise_layers=1), gnConv(32, order=3)
    pairs = [
        (ours.expand, theirs.proj_in),
        (ours.depthwise[0], theirs.dwconv),
        (ours.project, theirs.proj_out),
    ]
    for mine, other in [*pairs, *zip(ours.widen, theirs.projs, strict=True)]:
        other.load_state_dict(mine.state_dict())
    x = torch.randn(1, 32, 9, 11)
    torch.testing.assert_close(ours(x), theirs(x))


@pytest.mark.parametrize("level", range(4))
def test_frm_equals_the_papers_concatenating_form(level):
    widths = (8, 16, 24, 32)
    frm = FRM(widths, level).eval()
    maps = [torch.randn(2, width, 16 >> index, 24 >> index) for index, width in enumerate(widths)]
    resized = [interpolate(x, maps[level].shape[2:]) for x in frm.aligned(maps)]
    joined = torch.cat(resized, 1)
    attended = frm.attend(conv2d(joined, torch.cat([conv.weight for conv in frm.blend], 1)))
    shares = conv2d(joined, torch.cat([conv.weight for conv in frm.vote], 1), frm.vote[level].bias).softmax(1)
    purified = (torch.stack(resized, 1) * shares[:, :, None]).sum(1)
    torch.testing.assert_close(frm(maps), attended + purified, atol=1e-5, rtol=1e-4)


def test_yolov5_assignment_on_paper():
    # Centre (2.25, 3.75) cells: its own cell, the left one and the one below. The second anchor is 5 x too wide.
    boxes, anchors = torch.tensor([[13.0, 25, 23, 35]]), torch.tensor([[10.0, 13], [50, 10]])
    _, anchor, cells = SideRatioAssigner().assign(boxes, anchors, 8, (10, 10))
    assert anchor.tolist() == [0, 0, 0]
    assert cells.tolist() == [[2, 3], [1, 3], [2, 4]]
    assert SideRatioAssigner().assign(boxes, anchors, 8, (10, 4))[2].tolist() == [[2, 3], [1, 3]]


def test_yolov5_box_loss_is_torchvisions_ciou():
    train_cfg = dict(assigner=dict(type="SideRatioAssigner", max_ratio=1.2))
    head = YOLOv5AnchorHead(1, [8] * 3, [8, 16, 32], train_cfg=train_cfg)
    ship = torch.tensor([[13.0, 24, 23, 36]])
    levels = [torch.zeros(1, 18, side, side) for side in (8, 4, 2)]
    losses = head.loss_by_feat(levels, Truth(torch.tensor([0]), ship, torch.tensor([0])))
    centres = torch.tensor([[20.0, 28], [12, 28], [20, 36]])  # zero logits give the cell's centre and the anchor
    boxes = torch.cat([centres - torch.tensor([5, 6.5]), centres + torch.tensor([5, 6.5])], 1)
    assert losses["loss_bbox"].item() == pytest.approx(
        0.05 * complete_box_iou_loss(boxes, ship.expand(3, 4)).mean().item(), rel=1e-3
    )


def test_task_aligned_assigner_serves_tiny_ships_and_gives_a_cell_to_one_ship():
    points = torch.cartesian_prod(torch.arange(8.0), torch.arange(8.0)) * 8 + 4
    ships = torch.tensor([[7.0, 7, 9, 9], [24, 24, 56, 56], [30, 24, 62, 56]])
    truth = Truth(torch.zeros(3).long(), ships, torch.zeros(3).long())
    ship, cell, target = BatchTaskAlignedAssigner().assign(
        points,
        lambda image, cell: torch.cat([points[cell] - 14, points[cell] + 14], 1),
        torch.full((1, 64, 1), 0.5),
        truth,
    )
    assert set(ship.tolist()) == {0, 1, 2}
    assert len(set(cell.tolist())) == len(cell)
    assert 0 < target.min() <= target.max() <= 1
