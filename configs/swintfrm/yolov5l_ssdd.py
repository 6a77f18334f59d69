# YOLOv5l, the paper's base model.
_base_ = "./shipnet-l_ssdd.py"

model = dict(
    backbone=dict(c2f=False, swin=False, out_indices=(1, 2, 3)),
    neck=dict(_delete_=True, type="YOLOv5PAN", depth=3, c2f=False),
    bbox_head=dict(g3conv=False),
)
