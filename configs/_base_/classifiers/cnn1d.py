_base_ = "./empvit-base.py"

model = dict(backbone=dict(_delete_=True, type="SeriesCNN"), neck=None, head=dict(in_channels=128))
