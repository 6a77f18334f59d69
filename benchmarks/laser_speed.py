"""Telegram decoding, GASF beside pyts, and EMPViT beside MPViT."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib import colormaps
from measuring import data_parser, run_command, store, time_in_turns
from pyts.image import GramianAngularField

from empvit.contours.recipe import Recipe
from empvit.data.boats import simulated_boats
from empvit.models.graph import build_graph
from empvit.scans.lmd_scandata import decode_stream
from empvit.scans.scan import Skips
from mmship.openmmlab.building import build_from_config
from mmship.runtimes.folding import fold_linear_layers
from mmship.runtimes.onnx_network import OnnxNetwork
from mmship.runtimes.tracing import trace_to_onnx
from mmship.tables import write_table
from mmship.training.configs import load_config


def per_second(runs: dict[str, tuple[int, Any]], rounds: int = 7) -> dict[str, dict[str, float]]:
    """`runs` has each one's item count and function."""
    timed = time_in_turns({name: run for name, (_, run) in runs.items()}, rounds)
    pairs = (("median", "median"), ("low", "high"), ("high", "low"))
    return {name: {rate: runs[name][0] / timed[name][time] for rate, time in pairs} for name in runs}


def decoding(data: Path) -> dict[str, Any]:
    def decode(stream: bytes) -> int:
        return sum(1 for _ in decode_stream([stream, b""], Skips()))

    names = {"CoLa B, 1,141 points": "lms511.colab.bin", "CoLa A, 286 points": "lms5xx_interlaced.colaa.bin"}
    streams = {title: (data / "sick" / name).read_bytes() * 10 for title, name in names.items()}
    return per_second({title: (decode(stream), partial(decode, stream)) for title, stream in streams.items()})


def encoding() -> dict[str, Any]:
    series = np.random.default_rng(0).standard_normal((200, 896)).cumsum(1)
    recipe, field = Recipe(scaling="symmetric"), GramianAngularField(224)

    def ours() -> None:
        for row in series:
            recipe.image(row)

    def peer(size: int) -> None:
        for start in range(0, len(series), size):
            colours = colormaps["viridis"]((field.transform(series[start : start + size]) + 1) / 2)
            np.ascontiguousarray(colours[..., :3].transpose(0, 3, 1, 2), np.float32)

    return per_second(
        {
            "mmship": (200, ours),
            "pyts and matplotlib": (200, partial(peer, 1)),
            "pyts and matplotlib, 20 at a time": (200, partial(peer, 20)),
        }
    )


def networks(folder: Path) -> dict[str, Any]:
    runs = {}
    for name in ("empvit-base", "mpvit-tiny"):
        plain, folded = (build_from_config(load_config(f"{name}_ucr").model, "classification").eval() for _ in range(2))
        trace_to_onnx(build_graph(fold_linear_layers(folded)).eval().requires_grad_(False), folder / f"{name}.onnx")
        ways: dict[str, Any] = {
            "PyTorch": torch.inference_mode()(build_graph(plain)),
            "ONNX Runtime": OnnxNetwork(folder / f"{name}.onnx").run,
        }
        for runtime, size, batch in (
            ("PyTorch", 224, 1),
            ("PyTorch", 224, 16),
            ("ONNX Runtime", 224, 1),
            ("PyTorch", 64, 1),
            ("ONNX Runtime", 64, 1),
        ):
            images = torch.rand(batch, 3, size, size)
            run = partial(ways[runtime], images if runtime == "PyTorch" else images.numpy())
            runs[f"{name}, {runtime}, {size} px, batch {batch}"] = (
                16,
                lambda run=run, batch=batch: [run() for _ in range(16 // batch)],
            )
    return per_second(runs)


def commands(folder: Path, data: Path) -> dict[str, Any]:
    for boat in simulated_boats("val", 1000):
        for number, (scan,) in enumerate(boat.read_views()):
            write_table(folder / boat.name / f"{number}.csv", ("x_m", "y_m"), scan.points.round(4).tolist())
    classify = partial(run_command, "classify", "--model", "empvit-base_simulated")
    runs = {
        "classify, 1 boat": partial(classify, folder / boat.name),
        "classify, 1,000 boats of 4 views": partial(classify, folder / "simulated"),
        "scans, 136 scans to CSV": partial(run_command, "scans", data / "sick/lms511.colab.bin"),
    }
    return time_in_turns(runs, 3, warm_up=False)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        rates = {
            "decoding": decoding(data),
            "encoding": encoding(),
            "networks": networks(Path(scratch)),
        }
        store("laser_speed", {"per_second": rates, "commands": {"seconds": commands(Path(scratch), data)}})


if __name__ == "__main__":
    main()
