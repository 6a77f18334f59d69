"""How the shared training procedure applies to classifiers."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from mmengine import Config

from empvit.contours.recipe import Recipe
from empvit.data.boats import UNKNOWN, boat_classes
from empvit.data.ucr import ucr_classes
from empvit.simulator.hulls import HULLS
from mmship.errors import UserError
from mmship.training.configs import set_class_count
from mmship.training.task import Task


def use_data(cfg: Config, root: Path | None) -> None:
    """Point the data sets at `root`, and take the classes from it."""
    datasets = {
        split: cfg[f"{split}_dataloader"].dataset
        for split in ("train", "val", "test")
        if cfg.get(f"{split}_dataloader")
    }
    train = datasets["train"]
    if train.type == "SimulatedBoatDataset":
        if root:
            raise UserError(f"{cfg.filename}: makes its own data; use empvit-base_boats for {root}")
        classes = list(HULLS)
    elif train.type in ("BoatDataset", "UCRDataset"):
        root = root or Path(train.data_root)
        classes = boat_classes(root) if train.type == "BoatDataset" else ucr_classes(root)
    else:
        raise UserError(f"{cfg.filename}: classifiers train on BoatDataset, UCRDataset or SimulatedBoatDataset")
    if train.get("outliers"):
        classes.append(UNKNOWN)
    for split, dataset in datasets.items():
        dataset.update(data_root=str(root or ""), classes=classes, split_seed=train.get("split_seed", 0))
        if train.type == "UCRDataset":
            dataset.val_fraction = train.get("val_fraction", 0)
        if split != "train":
            cfg[f"{split}_evaluator"].classes = classes
    if train.type == "UCRDataset" and not train.get("val_fraction"):
        cfg.val_dataloader = cfg.val_evaluator = cfg.val_cfg = None
    set_class_count(cfg.model, len(classes))


def describe_input(cfg: Config) -> dict[str, Any]:
    """The settings of the test transforms, which are named like the recipe's fields."""
    dataset = cfg.test_dataloader.dataset
    names = {field.name for field in fields(Recipe)}
    steps = [*dataset.get("preprocess", []), *dataset.pipeline]
    settings = {name: value for step in steps for name, value in step.items() if name in names}
    settings["raw"] = any(step["type"] == "RawSeries" for step in steps)
    return asdict(Recipe("series" if dataset.type == "UCRDataset" else "scans", **settings))


# Unlike shapes are caught by the class `unknown`, not by a low score.
CLASSIFICATION = Task("classification", use_data, describe_input, default_threshold=0.0)
