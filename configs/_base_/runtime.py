default_hooks = dict(
    # Progress is logged by the clock and last.pth is kept whole; see mmship.training.hooks.
    logger=dict(type="LoggerHook", interval=1000, interval_exp_name=10**9),
    checkpoint=dict(type="LastCheckpointHook"),
)
env_cfg = dict(cudnn_benchmark=False, dist_cfg=dict(backend="nccl"))
randomness = dict(seed=0)
val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")
load_from = None
resume = False
