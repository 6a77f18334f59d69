# YOLOv5l + Swin.
_base_ = "./yolov5l_ssdd.py"

model = dict(backbone=dict(swin=True))
