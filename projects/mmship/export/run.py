"""Exports a model into a directory, which appears only if the export gives PyTorch's answers."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from mmengine import Config

from mmship.errors import UserError
from mmship.export.graphs import write_onnx, write_openvino
from mmship.export.task import ExportTask
from mmship.model_file import EXPORT_DESCRIPTION, ModelFile
from mmship.runtimes.loading import open_compiled
from mmship.runtimes.network import Network
from mmship.runtimes.torch_network import TorchNetwork, load_graph

_COMPARED_INPUTS = {False: 4, True: 48}
_AGREEMENT = {False: 0.95, True: 0.85}  # near-ties in NMS can fall either way, more so when quantised


def _batches(task: ExportTask, quantised: bool) -> Iterator[np.ndarray]:
    """The inputs one by one, and a batch of two."""
    yield from (values[None] for values in task.inputs[: _COMPARED_INPUTS[quantised]])
    yield np.stack([task.inputs[-1], task.inputs[-1][:, ::-1, ::-1]])


def compare(reference: Network, exported: Network, task: ExportTask, quantised: bool) -> tuple[int, int]:
    """How many answers agree, and how many there are."""
    counts = np.zeros(2, int)
    for batch in _batches(task, quantised):
        outputs = reference.run(batch), exported.run(batch)
        for row in range(len(batch)):
            expected, given = ({name: values[row] for name, values in side.items()} for side in outputs)
            counts += task.agreement(batch[row], expected, given, quantised)
    return int(counts[0]), int(counts[1])


def export_model(model_file: ModelFile, deploy_cfg: Config, task: ExportTask, out: Path, int8: bool = False) -> str:
    """Write the directory `out`, and say how the comparison went."""
    backend = deploy_cfg.backend_config.type
    if backend not in ("onnxruntime", "openvino"):
        raise UserError(f"{deploy_cfg.filename}: the backend must be onnxruntime or openvino, not {backend}")
    if int8 and backend != "openvino":
        raise UserError("--int8 is for OpenVINO; add --to openvino")
    if out.exists() and any(out.iterdir()):
        raise UserError(f"{out}: is not empty; give a new folder")
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.resolve().parent) as scratch:
        folder = Path(scratch, "export")
        folder.mkdir()
        try:
            graph = onnx = write_onnx(model_file, deploy_cfg, task, folder)
        except RuntimeError as error:  # the exporter's, for an operation that ONNX lacks
            raise UserError(f"{model_file.path}: MMDeploy cannot export it: {str(error).splitlines()[0]}") from error
        if backend == "openvino":
            graph = write_openvino(onnx, task.inputs if int8 else None)
            onnx.unlink()
        (folder / EXPORT_DESCRIPTION).write_text(model_file.description())
        reference = TorchNetwork(load_graph(model_file, task.build_graph), "cpu")
        agreed, total = compare(reference, open_compiled(graph, None), task, int8)
        report = f"{agreed} of {total} answers on {task.inputs_name} agree with PyTorch's"
        if agreed < _AGREEMENT[int8] * total:
            raise UserError(f"{model_file.path}: not exported, because only {report}")
        folder.replace(out)
    return report
