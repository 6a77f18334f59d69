"""File to boxes on the SSDD test images, beside YOLO11n and YOLO26n; and the large model's runtimes."""

import tempfile
from collections.abc import Callable
from functools import partial
from itertools import chain, product, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from measuring import Peer, peer_parser, run_command, store, time_in_turns
from mmengine import DefaultScope
from mmengine.optim import build_optim_wrapper
from mmengine.runner import Runner
from yolo_labels import write_peers_set

from mmship.allocator import keep_freed_memory
from mmship.export.graphs import write_openvino
from mmship.openmmlab.building import build_from_config
from mmship.runtimes.folding import fold_linear_layers
from mmship.runtimes.onnx_network import OnnxNetwork
from mmship.runtimes.openvino_network import OpenVinoNetwork
from mmship.runtimes.torch_network import TorchNetwork
from mmship.runtimes.tracing import trace_to_onnx
from mmship.training.configs import load_config
from swintfrm import DEFAULT_MODEL
from swintfrm.data.splits import Splits
from swintfrm.inferencer import ShipInferencer
from swintfrm.models.dense_head import Truth
from swintfrm.models.graph import build_graph
from swintfrm.plugin.training import use_data

SIZE = 512  # SSDD's long sides are about 500 px, and we do not resize


class Way(NamedTuple):
    """How a peer is exported and run."""

    runtime: str
    dynamic: bool = False
    """It then pads to its stride, as we do, and not to a square."""
    int8: bool = False
    batch: int = 1

    def __str__(self) -> str:
        words = {"INT8": self.int8, "dynamic": self.dynamic, f"batch {self.batch}": self.batch > 1}
        return ", ".join([self.runtime, *(word for word, applies in words.items() if applies)])


WAYS = [
    Way("torch"),
    Way("onnx", dynamic=True),
    *(Way("openvino", dynamic, int8) for dynamic in (False, True) for int8 in (False, True)),
    *(Way("openvino", True, int8, batch=8) for int8 in (False, True)),
]


def fastest_peers(call: str, paths: list[str], peer: Peer) -> dict[str, Callable[[], Any]]:
    """Each peer in its fastest way with INT8 and without, as a short trial finds them."""
    runs: dict[str, Callable[[], Any]] = {}
    for name, int8 in product(("yolo11n", "yolo26n"), (False, True)):
        ways = [way for way in WAYS if way.int8 == int8 and (way.batch == 1 or call == "in_bulk")]
        timed = time_in_turns({str(way): partial(peer, call, name, SIZE, way, paths[:24]) for way in ways}, 2)
        best = min(ways, key=lambda way: timed[str(way)]["low"])
        runs[f"{name}, {best}"] = partial(peer, call, name, SIZE, best, paths)
    return runs


def small_model(paths: list[str], peer: Peer) -> dict[str, Any]:
    def one_by_one(inferencer: ShipInferencer) -> list[Any]:
        return [inferencer(path) for path in paths]

    ours = {"shipnet-n": ShipInferencer(), "shipnet-n, float32": ShipInferencer(runtime="onnx")}
    runs: dict[str, dict[str, Callable[[], Any]]] = {
        "one_by_one": {name: partial(one_by_one, inferencer) for name, inferencer in ours.items()},
        "in_bulk": {name: partial(inferencer, paths) for name, inferencer in ours.items()},
    }
    seconds = {call: time_in_turns(runs[call] | fastest_peers(call, paths, peer), 3) for call in runs}
    return {"images": len(paths), "seconds": seconds}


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
    use_data(cfg, [data / "SSDD"])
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
        "test, 232 images": partial(run_command, "test", DEFAULT_MODEL, "--data", data / "SSDD"),
    }
    return {"seconds": time_in_turns(runs, 3, warm_up=False)}


def main() -> None:
    parser = peer_parser(__doc__)
    parser.add_argument("--exports", type=Path, help="a folder that keeps the peers' exports for the next run")
    args = parser.parse_args()
    splits = Splits(args.data / "SSDD")
    paths = [str(image.path.resolve()) for image in splits.read("test")]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.exports or Path(scratch)).resolve()
        if not (folder / "set").exists():
            write_peers_set(splits, folder / "set")
        peer = Peer(args.peer_python, folder)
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
