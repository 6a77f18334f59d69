"""The model file: weights and all that inference needs, in one safetensors file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from mmship.catalogue import shipped_models
from mmship.errors import UserError
from mmship.files import replacing

FORMAT_VERSION = 1
SUFFIX = ".safetensors"
NAME_IN_WORK_DIR = f"model{SUFFIX}"
EXPORT_DESCRIPTION = "mmship.json"
EXPORT_GRAPHS = ("end2end.xml", "end2end.onnx")  # MMDeploy's names


def _tag_tuples(node: Any) -> Any:
    """JSON would make lists of them, which some of MMDetection's parts refuse."""
    if isinstance(node, dict):
        return {key: _tag_tuples(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        items = [_tag_tuples(item) for item in node]
        return {"tuple": items} if isinstance(node, tuple) else items
    return node


def _restore_tuple(node: dict[str, Any]) -> Any:
    return tuple(node["tuple"]) if node.keys() == {"tuple"} else node


@dataclass(frozen=True)
class ModelFile:
    """A model file's description. The weights stay on disk until a runtime needs them."""

    path: Path
    """The safetensors file, or the graph in an export directory."""
    task: str
    """`detection` or `classification`."""
    model: dict[str, Any]
    """The config's `model` entry."""
    classes: list[str]
    input: dict[str, Any]
    """How input is scaled for the network; each project defines the keys."""
    threshold: float
    """The score threshold chosen on validation data."""
    training: dict[str, Any]
    """Config name, steps, minutes and validation scores."""

    @property
    def is_export(self) -> bool:
        return self.path.name in EXPORT_GRAPHS

    @property
    def files(self) -> list[Path]:
        """All that the model consists of."""
        if self.is_export:
            return [self.path, self.path.with_suffix(".bin"), self.path.with_name(EXPORT_DESCRIPTION)]
        return [self.path]

    def description(self) -> str:
        """Everything but the weights, as JSON."""
        return json.dumps(
            {"format": FORMAT_VERSION} | {k: _tag_tuples(v) for k, v in vars(self).items() if k != "path"}
        )

    def write(self, weights: Mapping[str, Any]) -> None:
        from safetensors.torch import save

        with replacing(self.path) as scratch:
            tensors = {name: tensor.contiguous().clone() for name, tensor in weights.items()}
            scratch.write_bytes(save(tensors, {"mmship": self.description()}))


def open_model(model: str | Path, task: str | None = None) -> ModelFile:
    """Open a shipped model's name, a model file, or a work or export directory, and check its task."""
    path = shipped_models().get(str(model), Path(model))
    if path.is_dir():
        path /= next((name for name in EXPORT_GRAPHS if (path / name).is_file()), NAME_IN_WORK_DIR)
    if not path.is_file():
        raise UserError(
            f"{path}: no such model. Give a model file, a finished work directory, an export directory "
            f"or one of: {', '.join(sorted(shipped_models()))}"
        )
    try:
        if path.name in EXPORT_GRAPHS:
            description = json.loads(path.with_name(EXPORT_DESCRIPTION).read_bytes(), object_hook=_restore_tuple)
        else:
            with safe_open(path, "numpy") as file:
                description = json.loads(file.metadata()["mmship"], object_hook=_restore_tuple)
        if description.pop("format") > FORMAT_VERSION:
            raise UserError(f"{path}: written by a newer mmship; upgrade to open it")
        opened = ModelFile(path, **description)
    except (SafetensorError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise UserError(f"{path}: not an mmship model file (training writes {NAME_IN_WORK_DIR})") from error
    if task and opened.task != task:
        raise UserError(f"{path}: is a {opened.task} model, but this needs a {task} model")
    return opened
