# YOLOv5l + C2f.
_base_ = "./yolov5l_ssdd.py"

model = dict(backbone=dict(c2f=True), neck=dict(c2f=True))
