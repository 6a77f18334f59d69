# SSDD with a recipe for CPUs: small grey mosaics packed with ships, Muon, and testing at native size.
_base_ = "./ssdd.py"

mosaic = dict(type="ShipMosaic", size=256, rotate=0.25, degrade=0.35)
train_pipeline = [mosaic, dict(type="PackDetInputs", meta_keys=["img_shape"])]
test_pipeline = [
    dict(type="LoadImageFromFile", color_type="grayscale"),
    dict(type="PackDetInputs", meta_keys=["img_id", "img_path", "ori_shape", "img_shape"]),
]
# No loader processes: on a CPU they would take cores from the network.
train_dataloader = dict(batch_size=8, num_workers=0, persistent_workers=False, dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=280, val_interval=40)
optim_wrapper = dict(type="Bfloat16OptimWrapper", optimizer=dict(type="MuonAdam", lr=0.002, weight_decay=0.05))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=4, convert_to_iter_based=True),
    dict(type="LinearLR", start_factor=1, end_factor=0.005, begin=4),
]
