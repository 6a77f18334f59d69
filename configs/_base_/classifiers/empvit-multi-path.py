_base_ = "./empvit-base.py"

model = dict(backbone=dict(single_path=False))
