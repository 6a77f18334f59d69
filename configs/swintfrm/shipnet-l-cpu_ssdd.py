# SwinT-FRM-ShipNet, at its full size, with the CPU recipe.
_base_ = "./narrow-shipnet_ssdd.py"

model = dict(backbone=dict(widen_factor=1.0, deepen_factor=1.0))
optim_wrapper = dict(optimizer=dict(lr=0.001))
