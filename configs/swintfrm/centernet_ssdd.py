# CenterNet with DLA-34.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd.py", "../_base_/sgd_300e.py"]

from mmship.training.configs import stock_model

model = stock_model("centernet/centernet_r18_8xb16-crop512-140e_coco.py")
model["data_preprocessor"]["pad_size_divisor"] = 32
model["backbone"] = dict(
    type="mmpretrain.TIMMBackbone", model_name="dla34", features_only=True, pretrained=True, out_indices=(5,)
)
model["bbox_head"]["type"] = "ResizedCenterNetHead"
model["neck"]["num_deconv_filters"] = (352, 192, 64)  # widths that give the paper's 20.2 M parameters
