# YOLOv4.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd.py", "../_base_/sgd_300e.py"]

from mmship.training.configs import stock_model

model = stock_model("yolo/yolov3_d53_8xb8-ms-608-273e_coco.py")
model["backbone"] = dict(type="CSPDarknet53")
model["neck"] = dict(type="YOLOv4PAN", in_channels=[256, 512, 1024])
model["bbox_head"].update(type="YOLOv4Head", loss_bbox=dict(type="CIoULoss", reduction="sum", loss_weight=2.0))
optim_wrapper = dict(optimizer=dict(lr=0.001))  # YOLOv3's losses are sums, not means
