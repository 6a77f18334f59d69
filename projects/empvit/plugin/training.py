"""How the shared training procedure applies to classifiers."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from mmengine import Config
from torch import nn

from empvit.contours.recipe import Recipe
from empvit.data.boats import UNKNOWN
from empvit.data.datasets import BoatDataset, SimulatedBoatDataset, UCRDataset
from empvit.data.sizes import class_sizes
from empvit.models.backbones import MPViT
from mmship.errors import UserError
from mmship.training.configs import set_class_count

DEFAULT_THRESHOLD = 0.0  # unlike shapes are caught by the class `unknown`, not by a low score
_DATASETS = {kind.__name__: kind for kind in (BoatDataset, SimulatedBoatDataset, UCRDataset)}


def use_data(cfg: Config, roots: Sequence[Path]) -> None:
    """Point the data sets at `roots`, and take the classes and their sizes from them."""
    datasets = {
        split: cfg[f"{split}_dataloader"].dataset
        for split in ("train", "val", "test")
        if cfg.get(f"{split}_dataloader")
    }
    train = datasets["train"]
    if train.type not in _DATASETS:
        raise UserError(f"{cfg.filename}: classifiers train on {', '.join(_DATASETS)}")
    if roots and train.type == "SimulatedBoatDataset":
        raise UserError(f"{cfg.filename}: makes its own data; use empvit-base_boats for {roots[0]}")
    first, *more = [str(root) for root in roots] or [train.get("data_root", ""), *train.get("more_roots", [])]
    sets = [Path(root) for root in (first, *more)]
    classes = _DATASETS[train.type].find_classes(sets, bool(train.get("outliers")))
    for split, dataset in datasets.items():
        dataset.update(data_root=first, more_roots=more, classes=classes, split_seed=train.get("split_seed", 0))
        if train.type == "UCRDataset":
            dataset.val_fraction = train.get("val_fraction", 0)
        if split != "train":
            cfg[f"{split}_evaluator"].classes = classes
    if train.type == "UCRDataset" and not train.get("val_fraction"):
        cfg.val_dataloader = cfg.val_evaluator = cfg.val_cfg = None
    set_class_count(cfg.model, len(classes))
    if train.type == "BoatDataset" and UNKNOWN in classes and "class_sizes" not in cfg and "test" in datasets:
        cfg.class_sizes = class_sizes(sets, train.get("split_seed", 0), Recipe(**describe_input(cfg)))


def describe_input(cfg: Config) -> dict[str, Any]:
    """The settings of the test transforms, which are named like the recipe's fields."""
    dataset = cfg.test_dataloader.dataset
    names = {field.name for field in fields(Recipe)}
    steps = [*dataset.get("preprocess", []), *dataset.pipeline]
    settings = {name: value for step in steps for name, value in step.items() if name in names}
    settings["raw"] = any(step["type"] == "RawSeries" for step in steps)
    settings["with_series"] = any(step["type"] == "AddSeries" for step in steps)
    settings["sizes"] = cfg.class_sizes.to_dict() if cfg.get("class_sizes") else None
    return asdict(Recipe("series" if dataset.type == "UCRDataset" else "scans", **settings))


def check_model(model: nn.Module, cfg: Config) -> None:
    channels, wanted = getattr(model.backbone, "out_channels", None), cfg.model.get("head", {}).get("in_channels")
    keeps_width = (cfg.model.get("neck") or {}).get("type") == "GlobalAveragePooling"
    if isinstance(model.backbone, MPViT) and keeps_width and channels and wanted not in (None, channels[-1]):
        raise UserError(f"model.head.in_channels is {wanted}, but the part before it gives {channels[-1]}")


def prepare_metric(cfg: Config, threshold: float | None, folder: Path) -> None:
    if isinstance(metric := cfg.test_evaluator, dict) and metric["type"] == "BoatMetric":
        metric["picture"] = str(folder / "confusion.png")
