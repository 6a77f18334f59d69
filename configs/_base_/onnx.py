onnx_config = dict(
    type="onnx",
    opset_version=17,
    keep_initializers_as_inputs=False,
    save_file="end2end.onnx",
    input_names=["input"],
    input_shape=None,
)
backend_config = dict(type="onnxruntime")
