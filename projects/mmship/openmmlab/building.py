"""Builds the model in a model file, whose author must not get to run code.

MMEngine's registries import any dotted `type`, mmcv evaluates the `type` of NMS, and some registered
models load further files, so only plain registered parts are let through.
"""

import contextlib
import copy
import io
import warnings
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from mmengine import ConfigDict, DefaultScope
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import WEIGHT_INITIALIZERS, Registry
from safetensors.torch import load_file
from torch import nn

from mmship.errors import UserError
from mmship.model_file import ModelFile
from mmship.training.configs import dicts_in, drop_pretrained

SCOPES = {"detection": "mmdet", "classification": "mmpretrain"}
_UNREGISTERED_TYPES = ("nms", "soft_nms", "RoIAlign", "dilation", "offset")  # the last two are Cascade RPN's
_PARTS_THAT_LOAD_FILES = (
    "multimodal",
    "language_models",
    "tracking",
    "hugging_face",
    "retrievers",
    "transformers",
)


def _is_plain_part(name: Any, scope: str) -> bool:
    if not isinstance(name, str):
        return False
    if name in _UNREGISTERED_TYPES or name in WEIGHT_INITIALIZERS.module_dict:
        return True
    scope, _, name = name.rpartition(".") if "." in name else (scope, "", name)
    if scope not in SCOPES.values():
        return False
    libraries = [import_module(f"{library}.registry") for library in (scope, "mmengine")]
    registries: list[Registry] = [getattr(library, kind) for library in libraries for kind in ("MODELS", "TASK_UTILS")]
    for registry in registries:
        registry.import_from_location()
        if part := registry.module_dict.get(name):
            return not set(part.__module__.split(".")) & set(_PARTS_THAT_LOAD_FILES)
    return False


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The libraries print notes on their optional packages when imported, and stdout may be a table."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield


def build_from_config(model: dict[str, Any], task: str) -> Any:
    """Without pre-trained weights. The config is trusted."""
    config = ConfigDict(copy.deepcopy(model))
    drop_pretrained(config)
    for part in dicts_in(config):
        part.pop("checkpoint_path", None)  # timm's
    with _quietly(), DefaultScope.overwrite_default_scope(SCOPES[task]):
        built = revert_sync_batchnorm(import_module(f"{SCOPES[task]}.registry").MODELS.build(config))
    if type(getattr(built, "backbone", None)).__name__ == "VGG":  # it flattens with view(), which channels-last refuses
        built.backbone.features[-1].register_forward_hook(lambda module, inputs, output: output.contiguous())
    return built


def refused_parts(model: dict[str, Any], task: str) -> list[Any]:
    """The types in a config's `model` that a model file may not name."""
    scope = SCOPES[task]
    with _quietly():
        return [
            part.get("type")
            for part in dicts_in(model)
            if part.get("_scope_", scope) not in SCOPES.values()
            or ":" in str(part.get("model_name"))  # timm would fetch such a model's description
            or ("type" in part and not _is_plain_part(part["type"], scope))
        ]


def build_model(model_file: ModelFile) -> nn.Module:
    """The model with its weights, in evaluation mode. Its project must have been imported."""
    if refused := refused_parts(model_file.model, model_file.task):
        raise UserError(
            f"{model_file.path}: names {refused[0]!r}, which is not a registered model part. "
            "If it is your own, name its module with --custom-imports (custom_imports in Python)"
        )
    model = build_from_config(model_file.model, model_file.task)
    try:
        model.load_state_dict(load_file(model_file.path))
    except RuntimeError as error:
        raise UserError(f"{model_file.path}: its weights do not fit its model") from error
    return model.eval()
