model = dict(
    type="ImageClassifier",
    backbone=dict(type="VGG", depth=16, num_classes=4, norm_cfg=dict(type="BN")),
    head=dict(type="ClsHead", loss=dict(type="LabelSmoothLoss", label_smooth_val=0.05)),
)
