"""Makes a model file from a config and a checkpoint."""

from pathlib import Path

from mmengine import Config

from mmship.errors import UserError
from mmship.model_file import NAME_IN_WORK_DIR, ModelFile
from mmship.openmmlab.checkpoints import read_checkpoint
from mmship.training.configs import drop_pretrained, set_class_count
from mmship.training.task import Task


def package_checkpoint(
    cfg: Config, task: Task, checkpoint: Path, folder: Path, validation: dict[str, float] | None = None
) -> ModelFile:
    """A checkpoint's `state_dict` holds the averaged weights, where training kept an average."""
    content, validation = read_checkpoint(checkpoint), validation or {}
    meta = content.get("meta", {})
    if not (classes := list(meta.get("dataset_meta", {}).get("classes") or [])):
        raise UserError(f"{checkpoint}: is not an MMEngine checkpoint that names its classes")
    model = cfg.model.to_dict()
    drop_pretrained(model)
    set_class_count(model, len(classes))
    seconds = content.get("message_hub", {}).get("runtime_info", {}).get("train_seconds", 0.0)
    model_file = ModelFile(
        path=folder / NAME_IN_WORK_DIR,
        task=task.name,
        model=model,
        classes=classes,
        input=task.describe_input(cfg),
        threshold=validation.get("threshold", task.default_threshold),
        training={
            "config": Path(cfg.filename).stem,
            "data": cfg.train_dataloader.dataset.type,
            "split_seed": cfg.train_dataloader.dataset.get("split_seed", 0),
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
