"""PyTorch."""

import threading
from typing import Any

import numpy as np
import torch
from torch import nn

from mmship.allocator import keep_freed_memory
from mmship.errors import UserError
from mmship.model_file import ModelFile
from mmship.openmmlab.building import build_model
from mmship.runtimes.folding import fold_linear_layers
from mmship.runtimes.network import BuildGraph, Network, Outputs


def load_graph(model_file: ModelFile, build_graph: BuildGraph) -> Any:
    """With its layers folded."""
    return fold_linear_layers(build_graph(build_model(model_file)).eval()).requires_grad_(False)


class TorchNetwork(Network):
    """Channels-last; on a GPU also batched and in half precision."""

    def __init__(self, graph: nn.Module, device: str) -> None:
        try:
            self.device = torch.device(device)
            self.graph = graph.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        except (RuntimeError, AssertionError) as error:
            raise UserError(f"cannot use the device {device}: {str(error).splitlines()[0]}") from error
        self.on_gpu = self.device.type == "cuda"
        self.batch_size = 16 if self.on_gpu else 1
        self._lock = threading.Lock()  # PyTorch already uses every core
        keep_freed_memory()

    def run(self, batch: np.ndarray, many: bool = False) -> Outputs:
        with self._lock, torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=self.on_gpu):
            outputs = self.graph(torch.from_numpy(batch).to(self.device, memory_format=torch.channels_last))
            return {name: values.cpu().numpy() for name, values in zip(self.graph.outputs, outputs, strict=True)}
