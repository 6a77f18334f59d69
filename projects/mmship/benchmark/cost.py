"""A model's size, arithmetic and latency, measured the same way for every model."""

import time
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from mmship.project import Benchmarking
from mmship.runtimes.folding import fold_linear_layers
from mmship.runtimes.loading import default_device
from mmship.runtimes.torch_network import TorchNetwork

_TIMING_SECONDS, _RUNS = 1.5, (3, 50)


def measure_cost(model: nn.Module, benchmarking: Benchmarking, model_input: dict[str, Any]) -> dict[str, float]:
    """Latency is the median in PyTorch, which every model runs in. A multiply-add counts as two FLOPs."""
    parameters = sum(parameter.numel() for parameter in model.parameters())
    graph = benchmarking.build_graph(model).eval().requires_grad_(False)
    batch = benchmarking.cost_input(model_input)
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        graph(torch.from_numpy(batch))
    network = TorchNetwork(fold_linear_layers(graph), default_device())
    network.run(batch)
    seconds: list[float] = []
    while len(seconds) < _RUNS[0] or (sum(seconds) < _TIMING_SECONDS and len(seconds) < _RUNS[1]):
        start = time.perf_counter()
        benchmarking.answer(model, {name: values[0] for name, values in network.run(batch).items()})
        seconds.append(time.perf_counter() - start)
    return {
        "latency_ms": 1000 * float(np.median(seconds)),
        "params_m": parameters / 1e6,
        "gflops": counter.get_total_flops() / 1e9,
    }
