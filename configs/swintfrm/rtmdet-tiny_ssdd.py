# RTMDet-tiny.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd.py", "../_base_/sgd_300e.py"]

from mmship.training.configs import stock_model

model = stock_model("rtmdet/rtmdet_tiny_8xb32-300e_coco.py")
model["data_preprocessor"]["pad_size_divisor"] = 32
model["test_cfg"]["nms_pre"] = 1000
optim_wrapper = dict(optimizer=dict(_delete_=True, type="AdamW", lr=0.002, weight_decay=0.05))
