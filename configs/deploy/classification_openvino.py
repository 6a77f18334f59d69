# Exports a classifier to OpenVINO.
_base_ = "./classification_onnx.py"

backend_config = dict(type="openvino")
