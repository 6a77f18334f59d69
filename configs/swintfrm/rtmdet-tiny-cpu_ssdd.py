# RTMDet-tiny, with the CPU recipe, for comparison with the narrow models.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd_cpu.py"]

from mmship.training.configs import stock_model

model = stock_model("rtmdet/rtmdet_tiny_8xb32-300e_coco.py")
model["data_preprocessor"]["pad_size_divisor"] = 32
model["test_cfg"]["nms_pre"] = 1000

train_pipeline = [
    dict(_base_.mosaic, channels=3),
    dict(type="PackDetInputs", meta_keys=["img_shape"]),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="Resize", scale_factor=1.0),
    dict(type="PackDetInputs"),
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
