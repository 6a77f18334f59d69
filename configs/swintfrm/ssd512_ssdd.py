# SSD512.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd.py", "../_base_/sgd_300e.py"]

from mmship.training.configs import stock_model

model = stock_model("ssd/ssd512_coco.py")
optim_wrapper = dict(optimizer=dict(lr=0.002))  # VGG has no batch norm; this is MMDetection's rate for it

resize = dict(type="Resize", scale=(512, 512), keep_ratio=False)
train_pipeline = [*_base_.train_pipeline[:-1], resize, dict(type="PackDetInputs")]
test_pipeline = [dict(type="LoadImageFromFile"), resize, dict(type="PackDetInputs")]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
