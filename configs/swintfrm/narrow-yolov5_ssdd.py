# Narrow YOLOv5: a quarter of the width, with the CPU recipe.
_base_ = "./narrow-shipnet_ssdd.py"

model = dict(
    backbone=dict(c2f=False, swin=False, out_indices=(1, 2, 3)),
    neck=dict(_delete_=True, type="YOLOv5PAN", depth=1, c2f=False),
    bbox_head=dict(g3conv=False),
)
