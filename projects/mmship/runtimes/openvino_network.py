"""OpenVINO, on the CPU."""

import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any

import numpy as np

from mmship.errors import UserError, require
from mmship.runtimes.network import Network, Outputs


def import_openvino() -> ModuleType:
    """OpenVINO and NNCF report usage through this package when they can import it, so they cannot."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    return require("openvino", "export")


class OpenVinoNetwork(Network):
    """Runs an ONNX or OpenVINO file in float32: the default, bfloat16 where there is any, moves boxes."""

    def __init__(self, path: Path) -> None:
        self._core = import_openvino().Core()
        try:
            self._model = self._core.read_model(path)
        except RuntimeError as error:
            raise UserError(f"{path}: OpenVINO cannot read this model") from error
        self._idle_requests: dict[bool, SimpleQueue[Any]] = {}
        self._lock = threading.Lock()

    def _requests(self, many: bool) -> SimpleQueue[Any]:
        with self._lock:
            if many not in self._idle_requests:
                options = {
                    "PERFORMANCE_HINT": "THROUGHPUT" if many else "LATENCY",
                    "INFERENCE_PRECISION_HINT": "f32",
                }
                compiled = self._core.compile_model(self._model, "CPU", options)
                self._idle_requests[many] = SimpleQueue()
                for _ in range(compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")):
                    self._idle_requests[many].put(compiled.create_infer_request())
            return self._idle_requests[many]

    def run(self, batch: np.ndarray, many: bool = False) -> Outputs:
        idle = self._requests(many)
        request = idle.get()
        try:
            return {port.any_name: values for port, values in request.infer(batch, share_inputs=True).items()}
        finally:
            idle.put(request)
