# EMPViT-Base + series, for a UCR set. A small branch on the series itself votes beside the GASF image.
_base_ = "./empvit-field-only_ucr.py"

model = dict(type="FieldAndSeriesClassifier", head=dict(type="FieldAndSeriesHead"))

test_pipeline = [*_base_.test_pipeline[:-1], dict(type="AddSeries", scaling="unit"), dict(type="PackField")]
train_pipeline = [dict(type="AugmentSeries"), *test_pipeline]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
