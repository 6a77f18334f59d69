# Exports a detector to OpenVINO.
_base_ = "./detection_onnx.py"

backend_config = dict(type="openvino")
