# Any set in the UCR archive's format. All of NAME_TRAIN.tsv is trained on, unless val_fraction is set.
_base_ = ["./runtime.py", "./muon_cpu.py"]

default_scope = "mmpretrain"
custom_imports = dict(imports=["empvit"])

test_pipeline = [
    dict(type="GASF", size=64, scaling="unit"),
    dict(type="ColourField", detail=True),
    dict(type="PackField"),
]
train_pipeline = [dict(type="AugmentSeries"), *test_pipeline]

series = dict(type="UCRDataset", data_root="data/ucr")
train_dataloader = dict(
    batch_size=32,
    drop_last=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    collate_fn=dict(type="default_collate"),
    dataset=dict(series, split="train", val_fraction=0, epoch_size=2000, outliers=0.04, pipeline=train_pipeline),
)
val_dataloader = dict(
    batch_size=64,
    sampler=dict(type="DefaultSampler", shuffle=False),
    collate_fn=dict(type="default_collate"),
    dataset=dict(series, split="val", pipeline=test_pipeline),
)
test_dataloader = dict(val_dataloader, dataset=dict(series, split="test", pipeline=test_pipeline))
val_evaluator = dict(type="BoatMetric")
test_evaluator = dict(type="BoatMetric")
