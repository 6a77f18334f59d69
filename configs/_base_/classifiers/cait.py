model = dict(
    type="TimmClassifier",
    model_name="cait_s24_224",
    num_classes=4,
    loss=dict(type="LabelSmoothLoss", label_smooth_val=0.05),
)
