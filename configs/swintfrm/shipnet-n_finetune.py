# The shipped detector, adapted to a few dozen labelled images of your own.
_base_ = "./shipnet-n_ssdd.py"

load_from = "shipnet-n_ssdd"
# Your boxes are taken as exact; the half-pixel offset is SSDD's.
train_dataloader = dict(dataset=dict(pipeline=[dict(_base_.mosaic, label_offset=0), _base_.pack]))
train_cfg = dict(max_epochs=100, val_interval=50)
optim_wrapper = dict(optimizer=dict(lr=0.0004))
