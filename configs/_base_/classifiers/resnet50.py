_base_ = "./empvit-base.py"

model = dict(backbone=dict(_delete_=True, type="ResNet", depth=50), head=dict(in_channels=2048))
