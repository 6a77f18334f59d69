# CR2A-Net, for upright boxes, built from its published description: its code has no licence.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd.py", "../_base_/sgd_300e.py"]

from mmship.training.configs import stock_model

model = dict(stock_model("cascade_rcnn/cascade-rcnn_r101_fpn_1x_coco.py"), type="CR2ANet")
# Cascade RPN refines its anchors, then aligns its convolution with them.
aligned = stock_model("cascade_rpn/cascade-rpn_faster-rcnn_r50-caffe_fpn_1x_coco.py")
model["rpn_head"] = aligned["rpn_head"]
model["train_cfg"]["rpn"] = aligned["train_cfg"]["rpn"]
del aligned
