# Faster R-CNN with ResNet-101.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd.py", "../_base_/sgd_300e.py"]

from mmship.training.configs import stock_model

model = stock_model("faster_rcnn/faster-rcnn_r101_fpn_1x_coco.py")
