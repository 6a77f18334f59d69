# YOLOv5l with Swin blocks.
_base_ = "./yolov5l_ssdd.py"

model = dict(backbone=dict(swin=True))
