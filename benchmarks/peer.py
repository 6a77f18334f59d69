"""Runs the peers on request, in an environment of their own: pip install ultralytics sahi openvino onnxruntime.

The networks have one class and random weights. They find nothing, which spares them the cost of NMS.
"""

import json
import os
import sys
from functools import cache
from typing import Any

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # the libraries print
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@cache
def weights(name: str, runtime: str, size: int, dynamic: bool = False) -> str:
    from ultralytics import YOLO
    from ultralytics.nn.tasks import DetectionModel

    model = YOLO(f"{name}.yaml")
    model.model = DetectionModel(f"{name}.yaml", nc=1, verbose=False)
    model.model.task, model.model.args = "detect", {"task": "detect"}
    path = f"{name}_{size}_{dynamic}.pt"
    model.save(path)
    return path if runtime == "torch" else str(YOLO(path).export(format=runtime, imgsz=size, dynamic=dynamic))


@cache
def detector(*settings: Any) -> Any:
    from ultralytics import YOLO

    return YOLO(weights(*settings), task="detect")


def detect(name: str, runtime: str, size: int, dynamic: bool, paths: list[str]) -> int:
    model = detector(name, runtime, size, dynamic)
    return sum(len(model.predict(path, imgsz=size, verbose=False, device="cpu")[0].boxes) for path in paths)


def sahi(runtime: str, path: str) -> int:
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    model = AutoDetectionModel.from_pretrained("ultralytics", model_path=weights("yolo11n", runtime, 640), device="cpu")
    found = get_sliced_prediction(
        path, model, slice_height=640, slice_width=640, perform_standard_pred=False, verbose=0
    )
    return len(found.object_prediction_list)


def versions() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in ("ultralytics", "sahi", "openvino", "torch")}


ACTIONS: dict[str, Any] = {"detect": detect, "sahi": sahi, "versions": versions}
for line in sys.stdin:
    action, *arguments = json.loads(line)
    print(json.dumps(ACTIONS[action](*arguments)), file=replies, flush=True)
