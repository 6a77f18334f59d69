"""File to boxes on the SSDD test images, beside YOLO11n and YOLO26n; and the large model's runtimes."""

import tempfile
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
import torch
from measuring import Peer, peer_parser, run_command, store, time_in_turns
from mmengine import DefaultScope
from mmengine.optim import build_optim_wrapper
from mmengine.runner import Runner

from mmship.allocator import keep_freed_memory
from mmship.export.graphs import write_openvino
from mmship.openmmlab.building import build_from_config
from mmship.runtimes.folding import fold_linear_layers
from mmship.runtimes.onnx_network import OnnxNetwork
from mmship.runtimes.openvino_network import OpenVinoNetwork
from mmship.runtimes.torch_network import TorchNetwork
from mmship.runtimes.tracing import trace_to_onnx
from mmship.training.configs import load_config
from swintfrm.data.splits import Splits
from swintfrm.graph import build_graph
from swintfrm.inferencer import ShipInferencer
from swintfrm.models.dense_head import Truth
from swintfrm.task import use_data

OUR_SIZE = 512  # SSDD's long sides are about 500 px, and we do not resize


def small_model(paths: list[str], peer: Peer) -> dict[str, Any]:
    ours = ShipInferencer()
    runs = {
        "shipnet-n": lambda: ours(paths),
        "shipnet-n, one call for each image": lambda: [ours(path) for path in paths],
    }
    # Each peer is timed in full only in its fastest runtime. A dynamic export lets it pad to the stride.
    ways = [("torch", False), ("onnx", True), ("openvino", False), ("openvino", True)]
    for name in ("yolo11n", "yolo26n"):
        trials = {f"{way}": partial(peer, "detect", name, way[0], 640, way[1], paths[::12]) for way in ways}
        timed = time_in_turns(trials, 1)
        runtime, dynamic = min(ways, key=lambda way: timed[f"{way}"]["median"])
        for size in (640, OUR_SIZE):
            runs[f"{name} at {size}, {runtime}{', dynamic' * dynamic}"] = partial(
                peer, "detect", name, runtime, size, dynamic, paths
            )
    return {"images": len(paths), "seconds": time_in_turns(runs, 3)}


def large_models(folder: Path) -> dict[str, Any]:
    batch = np.random.default_rng(0).random((1, 3, 640, 640), np.float32)
    runs = {}
    for name in ("shipnet-l", "yolov5l"):
        plain, folded = (build_from_config(load_config(f"{name}_ssdd").model, "detection").eval() for _ in range(2))
        runs[f"{name}, unfused PyTorch"] = partial(torch.inference_mode()(build_graph(plain)), torch.from_numpy(batch))
        graph = build_graph(fold_linear_layers(folded)).eval().requires_grad_(False)
        runs[f"{name}, folded PyTorch"] = partial(TorchNetwork(graph, "cpu").run, batch)
        trace_to_onnx(graph, folder / f"{name}.onnx")
        runs[f"{name}, ONNX Runtime"] = partial(OnnxNetwork(folder / f"{name}.onnx").run, batch)
        runs[f"{name}, OpenVINO"] = partial(OpenVinoNetwork(folder / f"{name}.onnx").run, batch)
        runs[f"{name}, OpenVINO INT8"] = partial(
            OpenVinoNetwork(write_openvino(folder / f"{name}.onnx", list(batch))).run, batch
        )
    return {"seconds": time_in_turns(runs, 5)}


def training_shares(data: Path) -> dict[str, float]:
    """Of a training step: loading a batch, and target assignment with the rest of the loss."""
    cfg = load_config("shipnet-n_ssdd")
    use_data(cfg, data / "SSDD")
    keep_freed_memory()
    with DefaultScope.overwrite_default_scope("mmdet"):
        loader, model = Runner.build_dataloader(cfg.train_dataloader), build_from_config(cfg.model, "detection")
        optimiser = build_optim_wrapper(model, cfg.optim_wrapper)
    *_, batch = loader  # an epoch, which fills the image cache
    batches = chain.from_iterable(repeat(loader))
    batch = next(batches)
    (levels,), truth = model(torch.stack(batch["inputs"]) / 255), Truth.of(batch["data_samples"])
    runs: dict[str, Any] = {
        "loader": partial(next, batches),
        "assignment and loss": partial(model.bbox_head.loss_by_feat, [level.detach() for level in levels], truth),
        "step": lambda: model.train_step(next(batches), optimiser),
    }
    seconds = {name: timed["median"] for name, timed in time_in_turns(runs, 30).items()}
    return {name: value / seconds["step"] for name, value in seconds.items() if name != "step"}


def commands(paths: list[str], data: Path) -> dict[str, Any]:
    runs = {
        "--help": partial(run_command, "--help"),
        "detect, 1 image": partial(run_command, "detect", paths[0]),
        "detect, 1,160 images": partial(run_command, "detect", Path(paths[0]).parent),
        "test, 232 images": partial(run_command, "test", "shipnet-n_ssdd", "--data", data / "SSDD"),
    }
    return {"seconds": time_in_turns(runs, 3, warm_up=False)}


def main() -> None:
    args = peer_parser(__doc__).parse_args()
    paths = [str(image.path.resolve()) for image in Splits(args.data / "SSDD").read("test")]
    with tempfile.TemporaryDirectory() as scratch:
        peer = Peer(args.peer_python, Path(scratch))
        results = {
            "versions": peer("versions"),
            "small": small_model(paths, peer),
            "commands": commands(paths, args.data),
        }
        store(
            "detector_speed", results | {"training": training_shares(args.data), "large": large_models(Path(scratch))}
        )


if __name__ == "__main__":
    main()
