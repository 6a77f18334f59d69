_base_ = "./empvit-base.py"

model = dict(backbone=dict(arch="base+"))
