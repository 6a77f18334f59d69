model = dict(
    type="ImageClassifier",
    backbone=dict(type="EMPViT", arch="base", single_path=True, second_local_conv=True),
    neck=dict(type="GlobalAveragePooling"),
    # The number of classes is taken from the data.
    head=dict(
        type="LinearClsHead",
        num_classes=4,
        in_channels=216,
        loss=dict(type="LabelSmoothLoss", label_smooth_val=0.05),
    ),
)
