"""ONNX Runtime."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mmship.errors import UserError, require
from mmship.runtimes.network import Network, Outputs


class OnnxNetwork(Network):
    name = "onnx"

    def __init__(self, path: Path, device: str = "cpu") -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        self._runtime = require("onnxruntime", "export")
        self._runtime.disable_telemetry_events()
        self._providers: list[Any] = ["CPUExecutionProvider"]
        if device != "cpu":
            if "CUDAExecutionProvider" not in self._runtime.get_available_providers():
                raise UserError(f"cannot use the device {device}: ONNX models need onnxruntime-gpu for that")
            self._providers.insert(0, ("CUDAExecutionProvider", {"device_id": device.partition(":")[2] or 0}))
            self.batch_size = 16
        self.path = path
        self._session = cache(self._open_session)

    def _open_session(self, many: bool) -> Any:
        options = self._runtime.SessionOptions()
        options.log_severity_level = 3
        if many:
            options.intra_op_num_threads = 1
        return self._runtime.InferenceSession(self.path, options, self._providers)

    def run(self, batch: np.ndarray, many: bool = False) -> Outputs:
        session = self._session(many)
        names = [output.name for output in session.get_outputs()]
        return dict(zip(names, session.run(names, {"input": batch}), strict=True))
