_base_ = "./empvit-base.py"

model = dict(backbone=dict(_delete_=True, type="DenseNet", arch="121"), head=dict(in_channels=1024))
