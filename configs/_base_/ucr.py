# Any set in the UCR archive's format. All of NAME_TRAIN.tsv is trained on, unless val_fraction is set.
_base_ = "./classification.py"

test_pipeline = [
    dict(type="GASF", size=64, scaling="unit"),
    dict(type="ColourField", detail=True),
    dict(type="PackField"),
]
train_pipeline = [dict(type="AugmentSeries"), *test_pipeline]

series = dict(type="UCRDataset", data_root="data/ucr")
train_dataloader = dict(
    dataset=dict(series, split="train", val_fraction=0, epoch_size=2000, outliers=0.04, pipeline=train_pipeline)
)
val_dataloader = dict(dataset=dict(series, split="val", pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(series, split="test", pipeline=test_pipeline))
