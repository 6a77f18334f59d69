# FCOS with ResNet-101.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd.py", "../_base_/sgd_300e.py"]

from mmship.training.configs import stock_model

model = stock_model("fcos/fcos_r101-caffe_fpn_gn-head-1x_coco.py")
