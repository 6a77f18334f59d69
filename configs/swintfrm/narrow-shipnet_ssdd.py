# Narrow ShipNet: the paper's model at a quarter of its width, with the CPU recipe.
_base_ = ["../_base_/runtime.py", "../_base_/shipnet-l.py", "../_base_/ssdd_cpu.py"]

model = dict(
    data_preprocessor=dict(mean=[0], std=[255]),
    backbone=dict(in_channels=1, widen_factor=0.25, deepen_factor=0.33),
)
train_dataloader = dict(dataset=dict(pipeline=[dict(_base_.mosaic, wide=0.1), _base_.train_pipeline[-1]]))
custom_hooks = [dict(type="FitAnchorsHook")]
