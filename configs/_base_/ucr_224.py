# For the models whose layers fix their input at 224 px.
_base_ = "./ucr.py"

test_pipeline = [
    dict(type="GASF", size=224, scaling="unit"),
    dict(type="ColourField", detail=True),
    dict(type="PackField"),
]
train_pipeline = [dict(type="AugmentSeries"), *test_pipeline]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
