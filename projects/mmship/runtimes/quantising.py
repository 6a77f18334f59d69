"""Turns a traced graph's convolutions into 8-bit integers, which ONNX Runtime computes faster."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from mmship.files import replacing

_BETWEEN_CONVOLUTIONS = {"Relu", "Add", "Concat", "MaxPool", "Resize"}


class _Batches(CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"input": batch} for batch in self._batches), None)


def _nodes_to_quantise(graph: onnx.GraphProto) -> list[str]:
    """Each convolution that a ReLU follows, and what joins them. Attention and the head's outputs stay float."""
    activated = {node.input[0] for node in graph.node if node.op_type == "Relu"}
    names: list[str] = []
    quantised: set[str] = set()
    for node in graph.node:
        maps = node.input[:1] if node.op_type == "Resize" else node.input  # its other inputs are sizes
        # The first convolution has too few channels to gain.
        is_hidden_layer = node.op_type == "Conv" and node.output[0] in activated and node.input[0] != "input"
        if is_hidden_layer or (node.op_type in _BETWEEN_CONVOLUTIONS and quantised.issuperset(maps)):
            names.append(node.name)
            quantised.update(node.output)
    return names


def quantise(source: Path, target: Path, batches: Iterable[np.ndarray]) -> None:
    """`batches` should make every layer as active as it will ever be."""
    model = onnx.load(source)
    nodes = _nodes_to_quantise(model.graph)
    logging.disable(logging.WARNING)  # it advises a preparation step that needs fixed sizes
    try:
        with replacing(target) as scratch:
            if not nodes:  # to `quantize_static`, none means all
                onnx.save(model, scratch)
                return
            quantize_static(
                model,
                scratch,
                _Batches(batches),
                nodes_to_quantize=nodes,
                activation_type=QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # 7-bit weights: without VNNI, sums of 8-bit products saturate
            )
    finally:
        logging.disable(logging.NOTSET)
