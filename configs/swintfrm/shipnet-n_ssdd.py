# The small model and its CPU recipe. projects/swintfrm/README.md lists where it departs from the paper.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd.py"]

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
    test_cfg=dict(score_thr=0.001, nms_pre=3000, nms=dict(type="nms", iou_threshold=0.6), max_per_img=300),
)

train_pipeline = [dict(type="ShipMosaic", size=256), dict(type="PackDetInputs", meta_keys=["img_shape"])]
test_pipeline = [  # at native size
    dict(type="LoadImageFromFile", color_type="grayscale"),
    dict(type="PackDetInputs", meta_keys=["img_id", "img_path", "ori_shape", "img_shape"]),
]
# No loader processes: on a CPU they would take cores from the network.
train_dataloader = dict(
    batch_size=8, num_workers=0, persistent_workers=False, dataset=dict(pipeline=train_pipeline)
)
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=400, val_interval=40)
optim_wrapper = dict(type="Bfloat16OptimWrapper", optimizer=dict(type="MuonAdam", lr=0.002, weight_decay=0.1))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=4, convert_to_iter_based=True),
    dict(type="LinearLR", start_factor=1, end_factor=0.005, begin=4),
]
