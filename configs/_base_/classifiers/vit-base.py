_base_ = "./empvit-base.py"

model = dict(backbone=dict(_delete_=True, type="VisionTransformer", arch="base"), neck=None, head=dict(in_channels=768))
