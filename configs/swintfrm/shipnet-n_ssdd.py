# ShipNet-n: the small model, from scratch, with the CPU recipe.
# projects/swintfrm/README.md lists where it departs from the paper.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd_cpu.py"]

model = dict(
    type="ShipNet",
    data_preprocessor=dict(type="DetDataPreprocessor", mean=[0], std=[255], pad_size_divisor=32),
    backbone=dict(
        type="SwinTYOLOv5",
        in_channels=1,
        patch_stem=True,
        widths=(32, 64, 96, 128),
        depths=(0, 2, 2, 1),
        swin_depths=(2,),
        out_indices=(1, 2, 3),
    ),
    neck=dict(type="IEFRFPN", iem=True, iem_ratio=0.25, frm=False),
    bbox_head=dict(
        type="TaskAlignedEdgeHead",
        num_classes=1,
        channels=48,
        loss_bbox=dict(type="CIoULoss", loss_weight=5.0),
        loss_edges=dict(type="DistributionFocalLoss", loss_weight=1.0),
    ),
    train_cfg=dict(assigner=dict(type="BatchTaskAlignedAssigner")),
    test_cfg=dict(
        score_thr=0.001, nms_pre=3000, nms=dict(type="nms", iou_threshold=0.6), vote_iou=0.7, max_per_img=300
    ),
)

# 384 px shows the longest ships whole.
mosaic, pack = dict(_base_.mosaic, size=384), _base_.train_pipeline[-1]
train_dataloader = dict(batch_size=4, dataset=dict(pipeline=[mosaic, pack]))
train_cfg = dict(max_epochs=240)

# The last fifth shows more ships as they are, and fewer boxes that were recomputed after a rotation.
late_mosaic = dict(mosaic, native=0.4, rotate=0.1, degrade=0.25)
custom_hooks = [dict(type="PipelineSwitchHook", switch_epoch=192, switch_pipeline=[late_mosaic, pack])]
