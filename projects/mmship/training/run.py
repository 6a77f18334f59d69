"""Runs a config: training to a model file, or testing a checkpoint."""

import contextlib
import copy
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from mmengine import Config
from mmengine.dist import is_main_process
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner

from mmship.allocator import keep_freed_memory
from mmship.catalogue import shipped_models
from mmship.errors import LESS_MEMORY, UserError
from mmship.model_file import NAME_IN_WORK_DIR, SUFFIX, open_model
from mmship.openmmlab.checkpoints import read_checkpoint, refuse_code_in_checkpoints
from mmship.openmmlab.distributed import join_cpu_processes
from mmship.project import Project
from mmship.training import parts  # noqa: F401  (registers the loops and hooks that are named here)
from mmship.training.configs import asks_for_pretrained, drop_pretrained, unfreeze
from mmship.training.hooks import LAST_CHECKPOINT
from mmship.training.packaging import package

_RUN_NUMBERS = itertools.count(1)


def default_work_dir(cfg: Config) -> Path:
    return Path(cfg.get("work_dir") or Path("work_dirs", Path(cfg.filename).stem))


def start_from_scratch(cfg: Config) -> None:
    drop_pretrained(cfg.model)
    unfreeze(cfg.model)
    cfg.load_from = None


def use_mixed_precision(cfg: Config) -> None:
    if cfg.optim_wrapper is None:
        return
    cfg.optim_wrapper.type = "AmpOptimWrapper" if torch.cuda.is_available() else "Bfloat16OptimWrapper"


def fit_into_budget(cfg: Config, minutes: float | None = None, steps: int | None = None) -> None:
    """Fit the whole schedule into one of the two."""
    if cfg.train_cfg is None or not (minutes or steps):
        return
    schedule = {key: cfg.train_cfg[key] for key in ("max_epochs", "max_iters", "val_interval") if key in cfg.train_cfg}
    budget = dict(type="StepBudgetLoop", steps=steps) if steps else dict(type="TimeBudgetLoop", minutes=minutes)
    cfg.train_cfg = budget | schedule
    cfg.merge_from_dict(
        {
            "default_hooks.param_scheduler": None,
            "default_hooks.sampler_seed": None,
            "default_hooks.checkpoint": None,  # one per epoch would spend the budget on saving
        }
    )


def _start_or_resume(cfg: Config, resume: str | None) -> None:
    work_dir = Path(cfg.work_dir)
    if resume is None:
        if (work_dir / NAME_IN_WORK_DIR).exists() or (work_dir / LAST_CHECKPOINT).exists():
            raise UserError(f"{work_dir}: holds an earlier run. Add --resume, or give another --work-dir")
        if cfg.get("load_from") in shipped_models():
            cfg.load_from = str(shipped_models()[cfg.load_from])
    elif resume != "auto":
        cfg.resume, cfg.load_from = True, resume
    elif (work_dir / LAST_CHECKPOINT).exists():
        cfg.resume, cfg.load_from = True, str(work_dir / LAST_CHECKPOINT)
    elif (work_dir / "last_checkpoint").exists():  # a run of MMDetection's own script
        cfg.resume, cfg.load_from = True, (work_dir / "last_checkpoint").read_text().strip()
    else:
        _start_or_resume(cfg, None)


def _build_runner(cfg: Config, *hooks: dict[str, Any]) -> Runner:
    refuse_code_in_checkpoints()
    keep_freed_memory()
    join_cpu_processes(cfg)
    cfg.custom_hooks = [*(cfg.get("custom_hooks") or []), *hooks]
    own = cfg.deepcopy()  # some models edit their config
    # MMEngine finds a run's scope, logger and messages by its name and second, which two runs may share.
    own.experiment_name = f"{cfg.get('experiment_name') or Path(cfg.work_dir).name}-{next(_RUN_NUMBERS)}"
    return Runner.from_cfg(own)


def train(cfg: Config, project: Project, resume: str | None = None) -> Path:
    """Train, and write the model file into the work directory.

    `resume` is a checkpoint's path, or `auto` for the work directory's latest if it has one.
    """
    cfg.work_dir = str(default_work_dir(cfg))
    with _alone_in(Path(cfg.work_dir)) if cfg.get("launcher", "none") == "none" else contextlib.nullcontext():
        return _train(cfg, project, resume)


@contextlib.contextmanager
def _alone_in(work_dir: Path) -> Iterator[None]:
    """Until its first checkpoint, nothing else shows that a run is using the folder."""
    work_dir.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work_dir / "train.lock", timeout=0):
            yield
    except Timeout as error:
        raise UserError(f"{work_dir}: another run is training there; give another --work-dir") from error


def _train(cfg: Config, project: Project, resume: str | None) -> Path:
    as_given = copy.deepcopy(cfg)  # resuming replaces load_from, which tells how the run began
    _start_or_resume(cfg, resume)
    project.training.describe_input(cfg)  # a pipeline that no model file can hold should fail before training
    if cfg.train_cfg is None:
        return _calibrate(cfg, project)
    _drop_phases_past_the_end(cfg)
    if (cfg.get("default_hooks", {}).get("checkpoint") or {}).get("type") == "LastCheckpointHook":
        cfg.default_hooks.checkpoint = None  # every config gets one below
    with _explaining_failures(cfg):
        runner = _build_runner(
            cfg,
            dict(type="WeightsMustFitHook", new_classes=not cfg.get("resume")),
            dict(type="SyncBuffersHook"),  # so that every process validates the model that is saved
            dict(type="PiecesHook", gigabytes=cfg.get("piece_gigabytes")),
            dict(type="ProgressHook"),
            dict(type="LastCheckpointHook"),
        )
        project.training.check_model(runner.model.module if is_model_wrapper(runner.model) else runner.model, cfg)
        runner.train()
    scores = _validation_scores(runner)
    if is_main_process():
        package(as_given, project, read_checkpoint(Path(cfg.work_dir, LAST_CHECKPOINT)), Path(cfg.work_dir), scores)
    return Path(cfg.work_dir, NAME_IN_WORK_DIR)


def _drop_phases_past_the_end(cfg: Config) -> None:
    """MMEngine fails on a scheduler that starts after the last epoch, as in a run cut short to try it."""
    if isinstance(cfg.get("param_scheduler"), list) and (epochs := cfg.train_cfg.get("max_epochs")):
        cfg.param_scheduler = [
            x for x in cfg.param_scheduler if not x.get("by_epoch", True) or x.get("begin", 0) < epochs
        ]


def _calibrate(cfg: Config, project: Project) -> Path:
    """A model that learns nothing still gets its threshold from the validation data."""
    runner = _build_runner(cfg)
    scores = _validation_scores(runner)
    meta = {"dataset_meta": runner.val_dataloader.dataset.metainfo, "iter": 0}
    return package(
        cfg, project, {"state_dict": runner.model.state_dict(), "meta": meta}, Path(cfg.work_dir), scores
    ).path


@contextlib.contextmanager
def _explaining_failures(cfg: Config) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, torch.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(error):
            raise UserError(f"{cfg.filename}: memory ran out. {LESS_MEMORY}") from error
        if asks_for_pretrained(cfg.model) and type(error).__module__.startswith(("urllib", "http", "huggingface_hub")):
            raise UserError(
                f"{cfg.filename}: its pre-trained weights cannot be downloaded ({str(error).splitlines()[0]}). "
                "Add --from-scratch to train without them"
            ) from error
        raise


def _validation_scores(runner: Runner) -> dict[str, float]:
    if runner.val_loop is None:
        return {}
    if runner.message_hub.get_info("last_validated_step") != runner.iter:  # resumed after the last step
        runner.val_loop.run()
    logged = runner.message_hub.log_scalars
    return {
        name.rpartition("/")[2]: float(history.current())
        for name, history in logged.items()
        if name.startswith("val/") and not name.endswith("time")
    }


def test(cfg: Config, project: Project, checkpoint: str) -> dict[str, float]:
    """Score a checkpoint, or a model at its own threshold, on the config's test data."""
    threshold = None
    if Path(checkpoint).suffix == SUFFIX or (not Path(checkpoint).is_file() and "://" not in checkpoint):
        model_file = open_model(checkpoint)
        checkpoint, threshold = str(model_file.path), model_file.threshold
    cfg.work_dir = str(default_work_dir(cfg))
    cfg.load_from, cfg.resume = checkpoint, False
    project.training.prepare_metric(cfg, threshold, Path(cfg.work_dir))
    drop_pretrained(cfg.model)
    scores = _build_runner(cfg, dict(type="WeightsMustFitHook")).test()
    return {name.rpartition("/")[2]: value for name, value in scores.items()}
