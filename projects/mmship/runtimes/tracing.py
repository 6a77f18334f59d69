"""Traces a graph to ONNX for the cache, with no need for MMDeploy."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mmship.files import replacing
from mmship.runtimes.onnx_network import OnnxNetwork
from mmship.runtimes.torch_network import TorchNetwork

_LIBRARIES = {"swintfrm", "empvit", "torch", "torchvision", "timm", "mmengine", "mmcv", "mmdet", "mmpretrain"}


def can_be_cached(graph: Any) -> bool:
    """Not with a user's own part: its code can change while the model file stays the same."""
    libraries = {type(layer).__module__.partition(".")[0] for layer in graph.modules()}
    return hasattr(graph, "example_shapes") and libraries <= _LIBRARIES


def trace_to_onnx(graph: Any, path: Path) -> bool:
    """Write `path`, but only if it gives PyTorch's outputs on the second of the graph's `example_shapes`."""
    traced, other = (np.random.default_rng(0).random(shape, np.float32) for shape in graph.example_shapes())
    free_axes = {axis: f"axis_{axis}" for axis in range(4) if traced.shape[axis] != other.shape[axis]}
    try:
        with replacing(path) as scratch, warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                graph,
                (torch.from_numpy(traced),),
                scratch,
                input_names=["input"],
                output_names=list(graph.outputs),
                dynamic_axes={"input": free_axes},
                opset_version=17,
                dynamo=False,
            )
            expected, outputs = TorchNetwork(graph, "cpu").run(other), OnnxNetwork(scratch).run(other)
            for name, values in expected.items():
                np.testing.assert_allclose(outputs[name], values, rtol=1e-3, atol=1e-3 * np.abs(values).max())
    except AssertionError, torch.onnx.OnnxExporterError:
        return False
    return True
