# Faster R-CNN with ResNet-18, with the CPU recipe.
_base_ = "../_base_/r18_cpu.py"

from mmship.training.configs import stock_model

model = stock_model(
    "faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py",
    **_base_.r18,
    # Anchors of 16 to 256 px, and thresholds that a small ship can reach.
    rpn_head=dict(in_channels=64, feat_channels=64, anchor_generator=dict(scales=[4])),
    roi_head=dict(bbox_roi_extractor=dict(out_channels=64, finest_scale=28, roi_layer=dict(sampling_ratio=2))),
    train_cfg=dict(
        rpn=dict(assigner=dict(pos_iou_thr=0.6, min_pos_iou=0.1), allowed_border=-1),
        rpn_proposal=dict(nms_pre=200, max_per_img=100),
    ),
    test_cfg=dict(rpn=dict(nms_pre=500, max_per_img=300)),
)
model["roi_head"]["bbox_head"].update(in_channels=64, fc_out_channels=256)
model["train_cfg"]["rcnn"]["sampler"].update(num=64, pos_fraction=0.5)
