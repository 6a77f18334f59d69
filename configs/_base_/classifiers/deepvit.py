_base_ = "./empvit-base.py"

model = dict(
    backbone=dict(
        _delete_=True, type="DeepViT", image_size=224, patch_size=16, dim=384, depth=12, heads=6, mlp_dim=1536
    ),
    neck=None,
    head=dict(in_channels=384),
)
