"""How the shared training procedure applies to detectors, ours and MMDetection's."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mmengine import Config
from torch import nn

from mmship.training.configs import dicts_in, set_class_count
from swintfrm.data.splits import Splits
from swintfrm.imagery.network_input import InputScaling
from swintfrm.models.wiring import check_wiring

DEFAULT_THRESHOLD = 0.3  # as in MMDetection


def _innermost_dataset(loader: dict[str, Any]) -> dict[str, Any]:
    return [part for part in dicts_in(loader["dataset"]) if "pipeline" in part][-1]


def use_data(cfg: Config, roots: Sequence[Path]) -> None:
    """Replace any other data set and metric with ours, keeping the config's pipelines."""
    for split in ("train", "val", "test"):
        if not cfg.get(f"{split}_dataloader"):
            continue
        dataset = _innermost_dataset(cfg[f"{split}_dataloader"])
        if dataset["type"] != "ShipDataset":
            if not roots:
                continue
            pipeline = dataset["pipeline"]
            dataset.clear()
            dataset.update(type="ShipDataset", split=split, pipeline=pipeline, test_mode=split != "train")
            if split != "train":
                cfg[f"{split}_evaluator"] = dict(type="ShipMetric")
        if roots:
            dataset.update(data_root=str(roots[0]), more_roots=[str(root) for root in roots[1:]])
        if split == "test":  # a wrong folder should fail before the model is built
            for root in (dataset["data_root"], *dataset.get("more_roots", [])):
                Splits(Path(root)).print_notes(split)
        classes = cfg.get("classes", ["ship"])
        dataset["metainfo"] = dict(classes=[classes] if isinstance(classes, str) else list(classes))
        set_class_count(cfg.model, len(dataset["metainfo"]["classes"]))


def describe_input(cfg: Config) -> dict[str, Any]:
    pipeline = _innermost_dataset(cfg.test_dataloader)["pipeline"]
    return asdict(InputScaling.from_config(pipeline, cfg.model.get("data_preprocessor") or {}))


def check_model(model: nn.Module, cfg: Config) -> None:
    check_wiring(model, cfg.model)


def prepare_metric(cfg: Config, threshold: float | None, folder: Path) -> None:
    metric = cfg.test_evaluator
    if threshold is not None and isinstance(metric, dict) and metric["type"] == "ShipMetric":
        metric["threshold"] = threshold
