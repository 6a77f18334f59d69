_base_ = "./detection_onnx.py"

backend_config = dict(type="openvino")
