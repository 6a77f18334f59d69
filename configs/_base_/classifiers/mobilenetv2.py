_base_ = "./empvit-base.py"

model = dict(backbone=dict(_delete_=True, type="MobileNetV2"), head=dict(in_channels=1280))
