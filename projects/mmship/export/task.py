"""What a project adds to the shared export procedure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmship.runtimes.network import BuildGraph, Outputs


@dataclass(frozen=True)
class ExportTask:
    build_graph: BuildGraph
    inputs: list[np.ndarray]
    """Prepared inputs (channels, height, width), to calibrate and to compare on."""
    inputs_name: str
    sdk_pipeline: list[dict[str, Any]]
    """The transforms with which MMDeploy's SDK would prepare such an input."""
    trace_arguments: dict[str, Any]
    """What the model's `forward` needs beside the input."""
    agreement: Callable[[np.ndarray, Outputs, Outputs, bool], tuple[int, int]]
    """For an input, its PyTorch and exported outputs, and whether those are quantised: how many answers
    agree, and how many there are."""
