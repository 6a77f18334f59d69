"""How the shared training procedure applies to detectors, ours and MMDetection's."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from mmengine import Config

from mmship.training.configs import dicts_in, set_class_count
from mmship.training.task import Task
from swintfrm.data.layouts import find_layout
from swintfrm.network_input import InputScaling


def _innermost_dataset(loader: dict[str, Any]) -> dict[str, Any]:
    return [part for part in dicts_in(loader["dataset"]) if "pipeline" in part][-1]


def use_data(cfg: Config, root: Path | None) -> None:
    """Replace any other data set and metric with ours, keeping the config's pipelines."""
    for split in ("train", "val", "test"):
        if not cfg.get(f"{split}_dataloader"):
            continue
        dataset = _innermost_dataset(cfg[f"{split}_dataloader"])
        if dataset["type"] != "ShipDataset":
            if root is None:
                continue
            pipeline = dataset["pipeline"]
            dataset.clear()
            dataset.update(type="ShipDataset", split=split, pipeline=pipeline, test_mode=split != "train")
            if split != "train":
                cfg[f"{split}_evaluator"] = dict(type="ShipMetric")
        dataset["data_root"] = str(root or dataset["data_root"])
        if split == "test":
            find_layout(Path(dataset["data_root"]))  # a wrong folder should fail before the model is built
        classes = cfg.get("classes", ["ship"])
        dataset["metainfo"] = dict(classes=[classes] if isinstance(classes, str) else list(classes))
        set_class_count(cfg.model, len(dataset["metainfo"]["classes"]))


def describe_input(cfg: Config) -> dict[str, Any]:
    pipeline = _innermost_dataset(cfg.test_dataloader)["pipeline"]
    return asdict(InputScaling.from_config(pipeline, cfg.model.get("data_preprocessor") or {}))


DETECTION = Task("detection", use_data, describe_input, default_threshold=0.3)  # as in MMDetection
