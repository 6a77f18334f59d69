_base_ = "./empvit-base.py"

model = dict(backbone=dict(_delete_=True, type="GoogLeNet"), neck=None, head=dict(in_channels=1024))
