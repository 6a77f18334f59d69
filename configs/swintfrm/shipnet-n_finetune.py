# Fine-tuned ShipNet-n: the default detector, adapted to a few dozen labelled images of your own.
_base_ = "./shipnet-n_ssdd.py"

load_from = "shipnet-n-harbours_ssdd"
train_cfg = dict(max_epochs=100, val_interval=50)
optim_wrapper = dict(optimizer=dict(lr=0.0004))
