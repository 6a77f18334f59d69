# A user's own scans, with a recipe that works on a CPU. The paper's is in boats_paper.py.
_base_ = "./classification.py"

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
train_dataloader = dict(dataset=dict(boats, split="train", epoch_size=2000, outliers=0.1, pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(boats, split="val", pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(boats, split="test", pipeline=test_pipeline))
