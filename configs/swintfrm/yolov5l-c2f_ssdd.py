# YOLOv5l with C2f blocks.
_base_ = "./yolov5l_ssdd.py"

model = dict(backbone=dict(c2f=True), neck=dict(c2f=True))
