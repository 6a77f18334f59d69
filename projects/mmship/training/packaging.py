"""Makes a model file from a config and a checkpoint."""

from pathlib import Path
from typing import Any

from mmengine import Config

from mmship.errors import UserError
from mmship.model_file import NAME_IN_WORK_DIR, ModelFile
from mmship.project import Project
from mmship.training.configs import asks_for_pretrained, drop_pretrained, set_class_count


def package(
    cfg: Config, project: Project, content: dict[str, Any], folder: Path, validation: dict[str, float] | None = None
) -> ModelFile:
    """`content` is a checkpoint's. Its `state_dict` holds the averaged weights, where training kept an average."""
    validation = validation or {}
    meta = content.get("meta", {})
    if not (classes := list(meta.get("dataset_meta", {}).get("classes") or [])):
        raise UserError(f"{cfg.filename}: its checkpoint is not one of MMEngine's that names its classes")
    model = cfg.model.to_dict()
    drop_pretrained(model)
    set_class_count(model, len(classes))
    seconds = content.get("message_hub", {}).get("runtime_info", {}).get("train_seconds", 0.0)
    model_file = ModelFile(
        path=folder / NAME_IN_WORK_DIR,
        task=project.task,
        model=model,
        classes=classes,
        input=project.training.describe_input(cfg),
        threshold=validation.get("threshold", project.training.DEFAULT_THRESHOLD),
        training={
            "config": Path(cfg.filename).stem,
            "data": cfg.test_dataloader.dataset.type,
            "split_seed": cfg.test_dataloader.dataset.get("split_seed", 0),
            "pretrained": asks_for_pretrained(cfg.model) or bool(cfg.get("load_from") and not cfg.get("resume")),
            "steps": meta.get("iter"),
            "minutes": round(seconds / 60, 1),
            "validation": validation,
        },
    )
    weights = content["state_dict"]
    if cfg.get("half_precision_file"):
        weights = {name: values.half() if values.ndim > 1 else values for name, values in weights.items()}
    model_file.write(weights)
    return model_file
