# ShipNet-n + harbours: the default detector, trained further on SSDD among simulated harbours.
_base_ = "./shipnet-n_ssdd.py"

load_from = "shipnet-n_ssdd"
# ReLU is what makes INT8 fast. The first stage keeps SiLU, which learned sooner from scratch.
model = dict(backbone=dict(relu=True), neck=dict(relu=True), bbox_head=dict(relu=True), test_cfg=dict(int8=True))

mosaic = dict(_base_.mosaic, harbour=0.8, fleet=0.1, degrade=0.4)
train_dataloader = dict(batch_size=6, dataset=dict(pipeline=[mosaic, _base_.pack]))
train_cfg = dict(max_epochs=220)

# The last fifth shows more real ships, and more of them as they are.
late_mosaic = dict(mosaic, harbour=0.55, fleet=0.05, native=0.4, rotate=0.1, degrade=0.25)
custom_hooks = [dict(type="PipelineSwitchHook", switch_epoch=176, switch_pipeline=[late_mosaic, _base_.pack])]
