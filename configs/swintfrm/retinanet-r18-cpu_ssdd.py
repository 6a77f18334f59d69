# RetinaNet with ResNet-18, with the CPU recipe.
_base_ = "../_base_/r18_cpu.py"

from mmship.training.configs import stock_model

model = stock_model(
    "retinanet/retinanet_r50_fpn_1x_coco.py",
    **_base_.r18,
    # Anchors of 16 to 400 px, and thresholds that a small ship can reach.
    bbox_head=dict(in_channels=64, feat_channels=64, stacked_convs=2, anchor_generator=dict(octave_base_scale=2)),
    train_cfg=dict(assigner=dict(pos_iou_thr=0.45, neg_iou_thr=0.35)),
)
