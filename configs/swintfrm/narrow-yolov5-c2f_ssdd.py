# Quarter-width YOLOv5 with C2f blocks.
_base_ = "./narrow-yolov5_ssdd.py"

model = dict(backbone=dict(c2f=True), neck=dict(c2f=True))
