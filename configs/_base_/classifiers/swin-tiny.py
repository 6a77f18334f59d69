_base_ = "./empvit-base.py"

model = dict(backbone=dict(_delete_=True, type="SwinTransformer", arch="tiny"), head=dict(in_channels=768))
