model = dict(
    type="TimmClassifier",
    model_name="crossvit_small_240",
    num_classes=4,
    loss=dict(type="LabelSmoothLoss", label_smooth_val=0.05),
)
