"""ONNX Runtime."""

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np

from mmship.errors import UserError
from mmship.runtimes.network import Network, Outputs, core_count, worker_count


class OnnxNetwork(Network):
    def __init__(self, path: Path, device: str = "cpu") -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when it starts
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._runtime, self.path = onnxruntime, path
        self._providers: list[Any] = ["CPUExecutionProvider"]
        if device != "cpu":
            if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
                raise UserError(f"cannot use the device {device}: ONNX models need onnxruntime-gpu for that")
            self._providers.insert(0, ("CUDAExecutionProvider", {"device_id": device.partition(":")[2] or 0}))
            self.batch_size = 16
        self._sessions: dict[bool, Any] = {}
        self._lock = threading.Lock()

    def _session(self, many: bool) -> Any:
        with self._lock:
            if many not in self._sessions:
                options = self._runtime.SessionOptions()
                options.log_severity_level = 3
                options.intra_op_num_threads = max(core_count() // worker_count(), 1) if many else core_count()
                options.add_session_config_entry("session.force_spinning_stop", "1")  # idle threads leave the cores
                try:
                    self._sessions[many] = self._runtime.InferenceSession(self.path, options, self._providers)
                except Exception as error:  # its errors share no other base
                    raise UserError(f"{self.path}: ONNX Runtime cannot read this model: {error}") from error
            return self._sessions[many]

    def run(self, batch: np.ndarray, many: bool = False) -> Outputs:
        session = self._session(many)
        names = [output.name for output in session.get_outputs()]
        return dict(zip(names, session.run(names, {"input": batch}), strict=True))
