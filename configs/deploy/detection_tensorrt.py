# Untested: no engine has been built from this config. For shipnet-n, set the channels to 1.
_base_ = "./detection_onnx.py"

shapes = dict(min_shape=[1, 3, 128, 128], opt_shape=[1, 3, 640, 640], max_shape=[8, 3, 1344, 1344])
backend_config = dict(
    type="tensorrt",
    common_config=dict(fp16_mode=True, max_workspace_size=1 << 30),
    model_inputs=[dict(input_shapes=dict(input=shapes))],
)
