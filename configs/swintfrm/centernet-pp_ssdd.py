# CenterNet++, built from its published description: it has no public code.
_base_ = "./centernet_ssdd.py"

model = dict(
    type="CenterNetPP",
    backbone=dict(out_indices=(2, 3, 4, 5)),
    # Dilated context on the deepest map, then top-down fusion.
    neck=dict(_delete_=True, type="IEFRFPN", in_channels=[64, 128, 256, 512], frm=False),
)
