"""Hooks that `mmship train` and `mmship test` add to every config. Our configs name LastCheckpointHook too."""

import time
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from torch import nn

from mmship.errors import UserError
from mmship.files import replacing
from mmship.training.curves import Curves

LAST_CHECKPOINT = "last.pth"


@HOOKS.register_module()
class ProgressHook(Hook):
    """Logs progress and time left by the clock, draws the curves, and stops a run whose loss is no longer finite."""

    priority = "BELOW_NORMAL"

    def __init__(self, seconds: float = 20) -> None:
        self.seconds = seconds

    @staticmethod
    def _progress(runner: Runner, steps: int) -> float:
        return getattr(runner.train_loop, "progress", steps / runner.max_iters)

    def before_train(self, runner: Runner) -> None:
        self._started = self._logged = time.monotonic()
        self._earlier_seconds = runner.message_hub.get_info("train_seconds", 0.0)
        self._start_progress = self._progress(runner, runner.iter)
        self._losses: list[float] = []
        self._curves = Curves(runner)

    def after_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any, outputs: Any) -> None:
        if not torch.isfinite(outputs["loss"]):
            raise UserError(
                f"{runner.cfg.filename}: the loss is not finite at step {runner.iter + 1}. "
                "Lower optim_wrapper.optimizer.lr with --cfg-options, or check the labels"
            )
        self._losses.append(outputs["loss"].item())
        self._curves.add_loss(self._losses[-1], self._progress(runner, runner.iter + 1))
        now = time.monotonic()
        runner.message_hub.update_info("train_seconds", self._earlier_seconds + now - self._started)
        progress = self._progress(runner, runner.iter + 1)
        if now - self._logged >= self.seconds and progress > self._start_progress:
            left = (now - self._started) * (1 - progress) / (progress - self._start_progress)
            runner.logger.info(
                f"{progress:4.0%}  epoch {runner.epoch + 1}/{runner.max_epochs}  step {runner.iter + 1}  "
                f"loss {sum(self._losses) / len(self._losses):.4f}  {timedelta(seconds=round(left))} left"
            )
            self._logged, self._losses = now, []

    def after_val_epoch(self, runner: Runner, metrics: Any = None) -> None:
        runner.message_hub.update_info("last_validated_step", runner.iter, resumed=False)
        Curves(runner).add_scores(metrics or {})

    def after_train(self, runner: Runner) -> None:
        self._curves.save()


@HOOKS.register_module()
class LastCheckpointHook(Hook):
    """Keeps `last.pth`, replaced whole after an epoch once `seconds` have passed, and at the end."""

    priority = "VERY_LOW"

    def __init__(self, seconds: float = 60) -> None:
        self.seconds = seconds

    def before_train(self, runner: Runner) -> None:
        self._saved = time.monotonic()

    def after_train_epoch(self, runner: Runner) -> None:
        if time.monotonic() - self._saved >= self.seconds:
            self._save(runner, runner.epoch + 1)

    def after_train(self, runner: Runner) -> None:
        self._save(runner, runner.epoch)

    @master_only
    def _save(self, runner: Runner, epochs_done: int) -> None:
        path = Path(runner.work_dir, LAST_CHECKPOINT)
        with replacing(path) as scratch:
            meta = {"epoch": epochs_done, "iter": runner.iter}
            runner.save_checkpoint(runner.work_dir, scratch.name, meta=meta)
        with replacing(path.with_name("last_checkpoint")) as scratch:  # what MMEngine's own resume reads
            scratch.write_text(str(path))
        self._saved = time.monotonic()


@HOOKS.register_module()
class WeightsMustFitHook(Hook):
    """Turns MMEngine's warning about weights that do not fit into an error.

    With `new_classes`, as in fine-tuning, the head's layers may differ in shape and start afresh.
    """

    priority = "VERY_HIGH"

    def __init__(self, new_classes: bool = False) -> None:
        self.new_classes = new_classes

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict[str, Any]) -> None:
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        weights = checkpoint.get("state_dict", checkpoint)
        given = {name.removeprefix("module."): value for name, value in weights.items()}
        self._let_parts_adapt(runner, model, given)
        wanted = _shapes(model.state_dict())
        misfits = [
            name
            for name in sorted(wanted.keys() | given.keys())
            if wanted.get(name) != getattr(given.get(name), "shape", None)
            and not name.endswith("num_batches_tracked")
            and not (name.endswith("_marker") and self.new_classes)  # further training may add one
            and not name.startswith("data_preprocessor.")
            and not (self.new_classes and "head." in name and name in wanted and name in given)
        ]
        if misfits:
            raise UserError(
                f"{runner.cfg.load_from}: the weights do not fit {runner.cfg.filename}: "
                f"{len(misfits)} tensors are missing, extra or of another shape, such as {misfits[0]}"
            )

    @staticmethod
    def _let_parts_adapt(runner: Runner, model: nn.Module, weights: dict[str, Any]) -> None:
        """Some of our parts change their layers to suit the weights that they load, such as an earlier release's."""
        shapes = _shapes(model.state_dict())
        fitting = {name: x for name, x in weights.items() if name not in shapes or shapes[name] == x.shape}
        model.load_state_dict(fitting, strict=False)
        kept = set(model.parameters())
        for group in getattr(runner.optim_wrapper, "param_groups", []):
            group["params"] = [parameter for parameter in group["params"] if parameter in kept]


def _shapes(weights: dict[str, Any]) -> dict[str, Any]:
    return {name: tensor.shape for name, tensor in weights.items()}
