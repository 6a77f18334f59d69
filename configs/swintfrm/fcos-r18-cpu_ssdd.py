# FCOS with ResNet-18, with the CPU recipe.
_base_ = "../_base_/r18_cpu.py"

from mmship.training.configs import stock_model

model = stock_model(
    "fcos/fcos_r18_fpn_gn-head-center-normbbox-centeronreg-giou_8xb8-amp-lsj-200e_coco.py",
    **_base_.r18,
    data_preprocessor=dict(batch_augments=None),
    bbox_head=dict(
        in_channels=64,
        feat_channels=64,
        stacked_convs=2,
        # Group norm spans the image, and so would differ between packed mosaics and open sea.
        norm_cfg=None,
        regress_ranges=((-1, 32), (32, 64), (64, 128), (128, 256), (256, 1e8)),
    ),
)
