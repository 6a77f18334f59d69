# The paper's input: 640 px, with YOLOv5's mosaic, scale, shift and flip.
default_scope = "mmdet"
custom_imports = dict(imports=["swintfrm"])
classes = ["ship"]
visualizer = dict(type="DetLocalVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")])

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="CachedMosaic", img_scale=(640, 640), pad_val=0),
    dict(
        type="RandomAffine",
        max_rotate_degree=0,
        max_shear_degree=0,
        max_translate_ratio=0.1,
        scaling_ratio_range=(0.5, 1.5),
        border=(-320, -320),  # the mosaic is twice the input's size
        border_val=(0, 0, 0),
    ),
    dict(type="RandomFlip", prob=0.5),
    dict(type="FilterAnnotations", min_gt_bbox_wh=(2, 2), keep_empty=False),
    dict(type="PackDetInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="Resize", scale=(640, 640), keep_ratio=True),
    dict(type="PackDetInputs"),
]

train_dataloader = dict(
    batch_size=16,
    num_workers=2,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(type="ShipDataset", data_root="data/SSDD", split="train", pipeline=train_pipeline),
)
# One image a batch: padding to a neighbour's size would change its result.
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(type="ShipDataset", data_root="data/SSDD", split="val", test_mode=True, pipeline=test_pipeline),
)
test_dataloader = dict(val_dataloader, dataset=dict(val_dataloader["dataset"], split="test"))
val_evaluator = dict(type="ShipMetric")
test_evaluator = dict(type="ShipMetric")
