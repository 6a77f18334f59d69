"""`--minutes`: runs a config's whole schedule against the clock instead of the data."""

import time
from collections.abc import Iterator
from itertools import count
from typing import Any

from mmengine.dist import broadcast_object_list
from mmengine.registry import LOOPS
from mmengine.runner import EpochBasedTrainLoop, Runner
from torch import nn

_VALIDATION_SHARE = 0.05


@LOOPS.register_module()
class TimeBudgetLoop(EpochBasedTrainLoop):
    """Gives each epoch an equal slice of `minutes`, however many batches fit into it.

    Warm-up, decay and hooks that act at a given epoch all keep their place in the schedule. This
    loop steps the schedulers itself, so it is used without ParamSchedulerHook.
    """

    def __init__(
        self, runner: Runner, dataloader: Any, minutes: float, max_iters: int | None = None, **options: Any
    ) -> None:
        if max_iters:  # an iteration-based config: cut it into 100 slices and validate after every tenth
            options = {"max_epochs": 100, "val_interval": 10}
        super().__init__(runner, dataloader, **options)
        self._max_iters = max_iters or self.max_iters
        self.seconds = 60 * minutes
        self.progress = 0.0

    def run(self) -> nn.Module:
        self.runner.call_hook("before_train")
        self.progress = self._epoch / self.max_epochs
        self._zero_time = time.monotonic() - self.progress * self.seconds
        started, first_step, validating = time.monotonic(), self._iter, [0.0]
        batches = self._endless_batches()
        while self._epoch < self.max_epochs and not self.stop_training:
            self._run_slice(batches)
            if (val_loop := self.runner.val_loop) is None:
                continue
            now = time.monotonic()
            # Until one has been timed, a validation batch is taken to cost a third of a training step.
            step_seconds = (now - started) / max(self._iter - first_step, 1)
            expected = validating[-1] or len(val_loop.dataloader) * step_seconds / 3
            affordable = self._agreed(sum(validating) + expected <= _VALIDATION_SHARE * self.seconds)
            due = self._epoch >= self.val_begin and self._epoch % self.val_interval == 0
            if self._epoch == self.max_epochs or (due and affordable):
                val_loop.run()
                validating.append(time.monotonic() - now)
        self.runner.call_hook("after_train")
        return self.runner.model

    def _run_slice(self, batches: Iterator[Any]) -> None:
        self.runner.call_hook("before_train_epoch")
        self.runner.model.train()
        for index in count():
            if self.progress >= (self._epoch + 1) / self.max_epochs:
                break
            # Below the last index, on which MMEngine's hooks would take the epoch for finished.
            self.run_iter(index % max(len(self.dataloader) - 1, 1), next(batches))
            self.progress = self._agreed(min((time.monotonic() - self._zero_time) / self.seconds, 1.0))
            self._step_schedulers(by_epoch=False, until=int(self.progress * self.max_iters))
        self._step_schedulers(by_epoch=True, until=self._epoch + 1)
        self.runner.call_hook("after_train_epoch")
        self._epoch += 1

    def _step_schedulers(self, by_epoch: bool, until: int) -> None:
        schedulers = [found for found in self.runner.param_schedulers or [] if found.by_epoch == by_epoch]
        while schedulers and schedulers[0]._global_step < until:
            for scheduler in schedulers:
                scheduler.step()

    def _endless_batches(self) -> Iterator[Any]:
        for data_pass in count(self._iter):
            if hasattr(self.dataloader.sampler, "set_epoch"):
                self.dataloader.sampler.set_epoch(data_pass)
            yield from self.dataloader

    @staticmethod
    def _agreed(value: Any) -> Any:
        """The first process's value: every process must take the same number of steps."""
        shared = [value]
        broadcast_object_list(shared)
        return shared[0]
