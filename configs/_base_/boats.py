# A user's own scans, with a recipe that works on a CPU. The paper's is in boats_paper.py.
_base_ = ["./runtime.py", "./muon_cpu.py"]

default_scope = "mmpretrain"
custom_imports = dict(imports=["empvit"])

preprocess = [
    dict(type="CutBoat"),
    dict(type="DropIsolatedPoints"),
    dict(type="SplitSegments"),
    dict(type="FitPolynomials"),
    dict(type="StitchPolynomials"),
]
test_pipeline = [
    dict(type="JoinViews", scaling="metric"),
    dict(type="GASF", size=64, scaling="metric"),
    dict(type="ColourField", detail=True),
    dict(type="PackField"),
]
train_pipeline = [dict(type="RandomViews"), *test_pipeline]

boats = dict(type="BoatDataset", data_root="data/boats", preprocess=preprocess)
train_dataloader = dict(
    batch_size=32,
    drop_last=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    collate_fn=dict(type="default_collate"),
    dataset=dict(boats, split="train", epoch_size=2000, outliers=0.1, pipeline=train_pipeline),
)
val_dataloader = dict(
    batch_size=64,
    sampler=dict(type="DefaultSampler", shuffle=False),
    collate_fn=dict(type="default_collate"),
    dataset=dict(boats, split="val", pipeline=test_pipeline),
)
test_dataloader = dict(val_dataloader, dataset=dict(boats, split="test", pipeline=test_pipeline))
val_evaluator = dict(type="BoatMetric")
test_evaluator = dict(type="BoatMetric")
