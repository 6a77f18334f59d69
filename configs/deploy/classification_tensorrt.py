# Untested: no engine has been built from this config.
_base_ = "./classification_onnx.py"

shapes = dict(min_shape=[1, 3, 64, 64], opt_shape=[1, 3, 224, 224], max_shape=[32, 3, 224, 224])
backend_config = dict(
    type="tensorrt",
    common_config=dict(fp16_mode=True, max_workspace_size=1 << 30),
    model_inputs=[dict(input_shapes=dict(input=shapes))],
)
