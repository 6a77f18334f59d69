# DAPN, built from its published description: it has no public code.
_base_ = "./faster-rcnn_ssdd.py"

model = dict(neck=dict(type="DenseAttentionPyramid"))
