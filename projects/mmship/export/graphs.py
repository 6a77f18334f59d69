"""Writes an export's files: MMDeploy's ONNX graph and SDK metadata, and the backend's own graph."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine import Config, ConfigDict

from mmship.errors import require
from mmship.export.task import ExportTask
from mmship.model_file import ModelFile
from mmship.openmmlab.building import SCOPES, build_model
from mmship.openmmlab.mmdeploy import avoid_softmax_preselection, torch_as_mmdeploy_knew_it
from mmship.runtimes.folding import fold_linear_layers
from mmship.runtimes.openvino_network import import_openvino


def write_onnx(model_file: ModelFile, deploy_cfg: Config, task: ExportTask, folder: Path) -> Path:
    model = fold_linear_layers(build_model(model_file))
    avoid_softmax_preselection(model)
    model_cfg = Config(
        dict(
            default_scope=SCOPES[model_file.task],
            model={"data_preprocessor": {}, **model_file.model},
            test_pipeline=task.sdk_pipeline,
            data_preprocessor=dict(mean=[127.5] * 3, std=[127.5] * 3, to_rgb=True),  # read for classifiers only
        )
    )
    if model_file.task == "detection":
        deploy_cfg.codebase_config.post_processing.update(_nms_settings(model_cfg.model.test_cfg))
    with torch_as_mmdeploy_knew_it():
        from mmdeploy.apis.core.pipeline_manager import no_mp
        from mmdeploy.apis.onnx import export
        from mmdeploy.backend.sdk.export_info import export2SDK
        from mmdeploy.utils import get_root_logger

        get_root_logger().setLevel(logging.ERROR)
        export2SDK(deploy_cfg, model_cfg, str(folder), pth=model_file.path.name, device="cpu")
        names = (
            "input_names",
            "output_names",
            "dynamic_axes",
            "opset_version",
            "keep_initializers_as_inputs",
        )
        with no_mp():
            export(
                model,
                torch.from_numpy(task.inputs[0][None]),
                str(folder / "end2end"),
                deploy_cfg.backend_config.type,
                task.trace_arguments,
                dict(deploy_cfg=deploy_cfg),
                **{name: deploy_cfg.onnx_config.to_dict()[name] for name in names},
            )
    return folder / "end2end.onnx"


def _nms_settings(test_cfg: ConfigDict) -> dict[str, Any]:
    """MMDeploy's own limits must not cut shorter than the model's."""
    stages = [test_cfg[stage] for stage in ("rpn", "rcnn") if stage in test_cfg] or [test_cfg]
    return {"max_output_boxes_per_class": max(stage.get("max_per_img", 100) for stage in stages)}


def write_openvino(onnx: Path, calibration: list[np.ndarray] | None) -> Path:
    """MMDeploy's converter calls the `mo` program, which OpenVINO no longer has."""
    openvino = import_openvino()
    model = openvino.Core().read_model(onnx)
    if calibration is not None:
        nncf = require("nncf", "export")
        nncf.set_log_level(logging.ERROR)
        model = nncf.quantize(
            model,
            nncf.Dataset([values[None] for values in calibration]),
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(calibration),
            ignored_scope=nncf.IgnoredScope(_after_last_convolutions(model), types=["Gather"], validate=False),
            advanced_parameters=nncf.AdvancedQuantizationParameters(disable_bias_correction=True),
        )
    openvino.save_model(model, onnx.with_suffix(".xml"), compress_to_fp16=False)
    return onnx.with_suffix(".xml")


def _after_last_convolutions(model: Any) -> list[str]:
    """The operations that no convolution follows: decoding and NMS, whose pixel values 8 bits cannot hold."""
    before: set[str] = set()
    for node in reversed(model.get_ordered_ops()):
        if "Convolution" in node.get_type_name() or node.get_friendly_name() in before:
            before |= {
                node.get_friendly_name(),
                *(source.get_node().get_friendly_name() for source in node.input_values()),
            }
    return [node.get_friendly_name() for node in model.get_ordered_ops() if node.get_friendly_name() not in before]
