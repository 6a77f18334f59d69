_base_ = "./empvit-base.py"

model = dict(backbone=dict(second_local_conv=False))
