# Fine-tuned EMPViT-Base: the shipped classifier, adapted to your own clips or views, in any number of classes.
_base_ = "./empvit-base_boats.py"

load_from = "empvit-base_simulated"
train_cfg = dict(max_epochs=10, val_interval=5)
optim_wrapper = dict(optimizer=dict(lr=0.001))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=1, convert_to_iter_based=True),
    dict(type="LinearLR", start_factor=1, end_factor=0.005, begin=1, convert_to_iter_based=True),
]
