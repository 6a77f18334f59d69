model = dict(
    type="ShipNet",
    data_preprocessor=dict(type="DetDataPreprocessor", mean=[0] * 3, std=[255] * 3, pad_size_divisor=32),
    backbone=dict(
        type="SwinTYOLOv5",
        widen_factor=1.0,
        deepen_factor=1.0,
        c2f=True,
        swin=True,
        out_indices=(0, 1, 2, 3),  # 0 is the stride-4 level
    ),
    # These two ratios give the paper's 64.2 M parameters, and put them where they cost the least time.
    neck=dict(type="IEFRFPN", c2f=True, iem=True, frm=True, iem_ratio=0.6875, fine_ratio=0.5),
    bbox_head=dict(type="YOLOv5AnchorHead", num_classes=1, g3conv=True, loss_bbox=dict(type="CIoULoss")),
    train_cfg=dict(assigner=dict(type="SideRatioAssigner", max_ratio=4)),
    test_cfg=dict(score_thr=0.001, nms_pre=3000, nms=dict(type="nms", iou_threshold=0.6), max_per_img=300),
)
