# 1-D CNN, on the series itself, for a UCR set.
_base_ = ["../_base_/classifiers/cnn1d.py", "../_base_/ucr.py"]

test_pipeline = [dict(type="RawSeries", size=256, scaling="unit"), dict(type="PackField")]
train_pipeline = [dict(type="AugmentSeries"), *test_pipeline]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
