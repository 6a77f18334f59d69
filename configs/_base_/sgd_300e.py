# The paper's optimiser and length, with YOLOv5's warm-up, decay and weight averaging.
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=300, val_interval=10)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.01, momentum=0.937, weight_decay=5e-4, nesterov=True),
    paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0),
    clip_grad=dict(max_norm=10),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.01, end=3, convert_to_iter_based=True),
    dict(type="LinearLR", start_factor=1, end_factor=0.01, begin=3),
]
custom_hooks = [
    dict(type="FitAnchorsHook", size=640),
    dict(type="EMAHook", ema_type="ExpMomentumEMA", momentum=1e-4, update_buffers=True, priority=49),
]
