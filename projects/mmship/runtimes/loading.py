"""Picks the fastest runtime for a model. With a cached or exported graph, torch is never imported."""

import hashlib
import shutil
from pathlib import Path

from mmship import __version__
from mmship.errors import UserError
from mmship.files import cache_folder
from mmship.model_file import ModelFile
from mmship.runtimes.network import BuildGraph, Network
from mmship.runtimes.onnx_network import OnnxNetwork
from mmship.runtimes.openvino_network import OpenVinoNetwork

RUNTIMES = ("torch", "onnx", "openvino")


def default_device() -> str:
    if not shutil.which("nvidia-smi"):  # asking torch takes longer than detecting
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def _cache_paths(model_file: ModelFile) -> tuple[Path, Path]:
    """Of the traced graph, and of its INT8 form."""
    with model_file.path.open("rb") as file:
        name = f"{__version__}-{hashlib.file_digest(file, 'sha256').hexdigest()[:32]}"
    return cache_folder() / f"{name}.onnx", cache_folder() / f"{name}-int8.onnx"


def open_compiled(path: Path, runtime: str | None, device: str = "cpu") -> Network:
    """An ONNX file, or OpenVINO's .xml, in the given runtime or the fastest."""
    runtime = runtime or ("onnx" if path.suffix == ".onnx" else "openvino")  # ONNX Runtime measures faster
    if runtime == "torch" or (runtime == "onnx" and path.suffix != ".onnx"):
        raise UserError(f"{path}: this export cannot run in the {runtime} runtime")
    if runtime == "openvino" and device != "cpu":
        raise UserError(f"the openvino runtime runs on the cpu, not on {device}")
    return OnnxNetwork(path, device) if runtime == "onnx" else OpenVinoNetwork(path)


def load_network(model_file: ModelFile, build_graph: BuildGraph, device: str | None, runtime: str | None) -> Network:
    """`build_graph` is called only if PyTorch is needed."""
    if runtime not in (None, *RUNTIMES):
        raise UserError(f"the runtime must be one of {', '.join(RUNTIMES)}, not {runtime}")
    if model_file.is_export:
        return open_compiled(model_file.path, runtime, device or "cpu")
    device = device or (default_device() if runtime in (None, "torch") else "cpu")
    wants_compiled = runtime != "torch" and (device == "cpu" or runtime is not None)
    int8 = runtime is None and bool((model_file.model.get("test_cfg") or {}).get("int8"))
    if wants_compiled:
        traced, quantised = _cache_paths(model_file)
        if (cached := quantised if int8 else traced).is_file():
            return open_compiled(cached, runtime, device)

    from mmship.runtimes.torch_network import TorchNetwork, load_graph
    from mmship.runtimes.tracing import can_be_cached, trace_to_onnx

    graph = load_graph(model_file, build_graph)
    if wants_compiled:
        try:
            if can_be_cached(graph) and (traced.is_file() or trace_to_onnx(graph, traced)):
                if int8:
                    from mmship.runtimes.quantising import quantise

                    quantise(traced, cached, graph.calibration_batches(model_file))
                return open_compiled(cached, runtime, device)
        except OSError:  # a read-only or full cache folder costs speed, not the answer
            if runtime:
                raise
        if runtime:
            raise UserError(f"{model_file.path}: needs `mmship export` to run in the {runtime} runtime")
    return TorchNetwork(graph, device)
