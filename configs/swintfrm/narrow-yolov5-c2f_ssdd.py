# Narrow YOLOv5 + C2f.
_base_ = "./narrow-yolov5_ssdd.py"

model = dict(backbone=dict(c2f=True), neck=dict(c2f=True))
