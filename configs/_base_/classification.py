# What boats.py and ucr.py share: everything but the data sets.
_base_ = ["./runtime.py", "./muon_cpu.py"]

default_scope = "mmpretrain"
custom_imports = dict(imports=["empvit"])
default_hooks = dict(class_count=dict(type="ClassCountHook"))

train_dataloader = dict(
    batch_size=32,
    drop_last=True,
    persistent_workers=False,
    sampler=dict(type="DefaultSampler", shuffle=True),
    collate_fn=dict(type="default_collate"),
)
val_dataloader = dict(
    batch_size=64,
    persistent_workers=False,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    collate_fn=dict(type="default_collate"),
)
test_dataloader = dict(val_dataloader)
val_evaluator = dict(type="BoatMetric")
test_evaluator = dict(type="BoatMetric")
