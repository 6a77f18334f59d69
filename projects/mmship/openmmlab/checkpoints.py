"""Reads MMEngine checkpoints without running their authors' code.

MMEngine unpickles anything when the safe loader refuses a file, and executes `meta['config']`.
"""

import pickle
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from mmengine.logging import HistoryBuffer
from mmengine.runner import checkpoint as mmengine_checkpoint

from mmship.errors import UserError, require
from mmship.model_file import SUFFIX, open_model


def _history_statistic(owner: type, name: str) -> Any:
    """Stands in for `getattr`, which MMEngine pickles to name HistoryBuffer's four statistics."""
    if owner is not HistoryBuffer or name not in ("min", "max", "mean", "current"):
        raise pickle.UnpicklingError(f"getattr(..., {name!r}) is not allowed")
    return getattr(HistoryBuffer, name)


_PLAIN_DATA: list[Any] = [
    HistoryBuffer,
    Counter,
    np.ndarray,
    np.dtype,
    *{type(np.dtype(code)) for code in "?bBhHiIlLqQefd"},
    *[(_history_statistic, f"{module}.getattr") for module in ("builtins", "__builtin__")],
    *[
        (rebuild, f"numpy.{core}.multiarray.{rebuild.__name__}")
        for rebuild in (np.zeros(1).__reduce__()[0], np.float64().__reduce__()[0])
        for core in ("core", "_core")
        if callable(rebuild)
    ],
]


def read_checkpoint(filename: str | Path, map_location: Any = "cpu") -> dict[str, Any]:
    """The content of a checkpoint, or of a model file in a checkpoint's form."""
    path = Path(filename).expanduser()
    if path.suffix == SUFFIX:
        classes = open_model(path).classes
        return {"state_dict": safetensors.torch.load_file(path), "meta": {"dataset_meta": {"classes": classes}}}
    try:
        with torch.serialization.safe_globals(_PLAIN_DATA):
            checkpoint = torch.load(path, map_location=map_location, weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, zipfile.BadZipFile) as error:
        raise UserError(f"{path}: damaged, or holds more than weights and plain data; not loaded") from error
    checkpoint.get("meta", {}).pop("config", None)
    return checkpoint


def _read_from_hugging_face(name: str, map_location: Any = None) -> dict[str, Any]:
    """`hf://OWNER/MODEL`, downloaded once."""
    hub = require("huggingface_hub", "baselines")
    return safetensors.torch.load_file(hub.hf_hub_download(name.removeprefix("hf://"), "model.safetensors"))


def refuse_code_in_checkpoints() -> None:
    """Route this process's `load_from`, `resume` and `init_cfg` through the safe loader."""
    mmengine_checkpoint.CheckpointLoader.register_scheme("", read_checkpoint, force=True)
    mmengine_checkpoint.CheckpointLoader.register_scheme("hf://", _read_from_hugging_face, force=True)
    mmengine_checkpoint.load_url = partial(torch.hub.load_state_dict_from_url, weights_only=True)
