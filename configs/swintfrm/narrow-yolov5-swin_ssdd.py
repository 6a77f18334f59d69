# Quarter-width YOLOv5 with Swin blocks.
_base_ = "./narrow-yolov5_ssdd.py"

model = dict(backbone=dict(swin=True))
