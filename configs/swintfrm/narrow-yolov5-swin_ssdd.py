# Narrow YOLOv5 + Swin.
_base_ = "./narrow-yolov5_ssdd.py"

model = dict(backbone=dict(swin=True))
