# What MMDetection's detectors share on a CPU: ResNet-18 from ImageNet, a narrow pyramid, and the CPU recipe.
_base_ = ["./runtime.py", "./ssdd_cpu.py"]

r18 = dict(
    backbone=dict(depth=18, init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet18.a1_in1k")),
    neck=dict(in_channels=[64, 128, 256, 512], out_channels=64),
)

train_pipeline = [dict(_base_.mosaic, channels=3, wide=0.1), dict(type="PackDetInputs", meta_keys=["img_shape"])]
test_pipeline = [dict(type="LoadImageFromFile"), dict(type="Resize", scale_factor=1.0), dict(type="PackDetInputs")]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

train_cfg = dict(max_epochs=20, val_interval=10)
optim_wrapper = dict(optimizer=dict(lr=0.001))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=1, convert_to_iter_based=True),
    dict(type="LinearLR", start_factor=1, end_factor=0.005, begin=1, convert_to_iter_based=True),
]
