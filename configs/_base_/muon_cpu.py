# A recipe for classifiers on a CPU. --minutes fits it into another time.
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=50, val_interval=10)
optim_wrapper = dict(type="Bfloat16OptimWrapper", optimizer=dict(type="MuonAdam", lr=0.002, weight_decay=0.1))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=2, convert_to_iter_based=True),
    dict(type="LinearLR", start_factor=1, end_factor=0.005, begin=2, convert_to_iter_based=True),
]
