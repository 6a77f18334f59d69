# Quarter-width YOLOv5 with C2f blocks and the g3Conv heads.
_base_ = "./narrow-yolov5_ssdd.py"

model = dict(backbone=dict(c2f=True, out_indices=(0, 1, 2, 3)), neck=dict(c2f=True), bbox_head=dict(g3conv=True))
