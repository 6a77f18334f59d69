# YOLOv5l + C2f + GCPH, which is the g3Conv heads and the stride-4 level.
_base_ = "./yolov5l_ssdd.py"

model = dict(backbone=dict(c2f=True, out_indices=(0, 1, 2, 3)), neck=dict(c2f=True), bbox_head=dict(g3conv=True))
