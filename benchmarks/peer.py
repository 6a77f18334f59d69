"""Runs the peers on request, in an environment of their own:

    pip install ultralytics sahi openvino onnxruntime nncf "torch<2.15"

Ultralytics exports to OpenVINO through torch.jit.trace, which torch 2.16 no longer has.

The networks that are timed have one class and random weights. They find nothing, which spares them the cost of NMS.
"""

import json
import os
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # the libraries print
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def weights(name: str, size: int, runtime: str, dynamic: bool = False, int8: bool = False, batch: int = 1) -> str:
    """A model's file or folder, exported if it is not here yet. INT8 is calibrated on set/set.yaml."""
    from ultralytics import YOLO
    from ultralytics.nn.tasks import DetectionModel

    folder = Path(f"{name}-{size}-{runtime}-{dynamic}-{int8}-{batch}")
    if not (note := folder / "path.txt").exists():
        folder.mkdir(exist_ok=True)
        model = YOLO(f"{name}.yaml")
        model.model = DetectionModel(f"{name}.yaml", nc=1, verbose=False)
        model.model.task, model.model.args = "detect", {"task": "detect"}
        model.save(path := str(folder / "model.pt"))
        if runtime != "torch":
            calibration = dict(int8=True, data="set/set.yaml", fraction=0.2) if int8 else {}
            path = YOLO(path).export(format=runtime, imgsz=size, dynamic=dynamic, batch=batch, **calibration)
        note.write_text(str(path))
    return note.read_text()


@cache
def detector(*settings: Any) -> Any:
    from ultralytics import YOLO

    return YOLO(weights(*settings), task="detect")


def one_by_one(name: str, size: int, way: list[Any], paths: list[str]) -> int:
    """`way` is the rest of `weights`' arguments."""
    model = detector(name, size, *way)
    return sum(len(model.predict(path, imgsz=size, verbose=False, device="cpu")[0].boxes) for path in paths)


def in_bulk(name: str, size: int, way: list[Any], paths: list[str]) -> int:
    Path("images.txt").write_text("\n".join(paths))
    options = dict(imgsz=size, batch=way[-1], stream=True, verbose=False, device="cpu")
    return sum(len(result.boxes) for result in detector(name, size, *way).predict("images.txt", **options))


def sahi(runtime: str, path: str) -> int:
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    model = AutoDetectionModel.from_pretrained("ultralytics", model_path=weights("yolo11n", 640, runtime), device="cpu")
    found = get_sliced_prediction(
        path, model, slice_height=640, slice_width=640, perform_standard_pred=False, verbose=0
    )
    return len(found.object_prediction_list)


def train(name: str, data: str, size: int, minutes: float) -> list[tuple[float, str]]:
    """From scratch, on every core and without pauses to validate. Gives each epoch's seconds and checkpoint."""
    import torch
    from ultralytics import YOLO

    start, model = time.time(), YOLO(f"{name}.yaml")
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(len(os.sched_getaffinity(0))))
    run = dict(project=str(Path.cwd()), name="run", save_period=1, val=False, plots=False, cache=True, device="cpu")
    model.train(data=data, imgsz=size, time=minutes / 60, pretrained=False, **run)
    return sorted((path.stat().st_mtime - start, str(path)) for path in Path("run/weights").glob("epoch*.pt"))


def boxes(checkpoint: str, size: int, paths: list[str]) -> list[list[list[float]]]:
    """Corners, score and class of every candidate in each image."""
    from ultralytics import YOLO

    model = YOLO(checkpoint)
    return [model.predict(x, imgsz=size, conf=0.001, verbose=False, device="cpu")[0].boxes.data.tolist() for x in paths]


def versions() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in ("ultralytics", "sahi", "openvino", "torch")}


ACTIONS: dict[str, Any] = {x.__name__: x for x in (one_by_one, in_bulk, sahi, train, boxes, versions)}
for line in sys.stdin:
    action, *arguments = json.loads(line)
    print(json.dumps(ACTIONS[action](*arguments)), file=replies, flush=True)
