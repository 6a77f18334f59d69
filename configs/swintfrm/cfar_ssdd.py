# Two-parameter CFAR. Training only chooses its threshold.
_base_ = ["../_base_/runtime.py", "../_base_/ssdd_cpu.py"]

model = dict(
    type="CFAR",
    data_preprocessor=dict(type="DetDataPreprocessor"),
    guard=61,
    window=121,
    sigmas=4.0,
    test_cfg=dict(max_per_img=1000),
)
train_cfg = train_dataloader = optim_wrapper = param_scheduler = None
