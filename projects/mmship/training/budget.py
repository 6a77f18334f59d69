"""`--minutes` and `--steps`: run a config's whole schedule within a budget, whatever the amount of data."""

import time
from abc import abstractmethod
from collections.abc import Iterator
from itertools import count
from typing import Any

from mmengine.dist import broadcast_object_list
from mmengine.registry import LOOPS
from mmengine.runner import EpochBasedTrainLoop, Runner
from torch import nn

_VALIDATION_SHARE = 0.05
_VALIDATION_BATCHES_PER_STEP = 3  # a training step costs about this many


class BudgetLoop(EpochBasedTrainLoop):
    """Gives each epoch an equal slice of the budget, however many batches fit into it.

    Warm-up, decay and hooks that act at a given epoch all keep their place in the schedule. This
    loop steps the schedulers itself, so it is used without ParamSchedulerHook.
    """

    def __init__(self, runner: Runner, dataloader: Any, max_iters: int | None = None, **options: Any) -> None:
        if max_iters:  # an iteration-based config: cut it into 100 slices and validate after every tenth
            options = {"max_epochs": 100, "val_interval": 10}
        super().__init__(runner, dataloader, **options)
        self._max_iters = max_iters or self.max_iters
        self.progress = 0.0

    @abstractmethod
    def _start(self) -> None:
        """Set `progress` for a run that begins or resumes."""

    @abstractmethod
    def _spent(self) -> float:
        """The share of the budget that is used."""

    @abstractmethod
    def _share_of_one_step(self) -> float: ...

    def run(self) -> nn.Module:
        self._start()  # first, because the hooks ask how far a resumed run had come
        self.runner.call_hook("before_train")
        batches, validations = self._endless_batches(), 0
        while self._epoch < self.max_epochs and not self.stop_training:
            self._run_slice(batches)
            if (val_loop := self.runner.val_loop) is None:
                continue
            cost = len(val_loop.dataloader) / _VALIDATION_BATCHES_PER_STEP * self._share_of_one_step()
            affordable = (validations + 1) * cost <= _VALIDATION_SHARE
            due = self._epoch >= self.val_begin and self._epoch % self.val_interval == 0
            if self._epoch == self.max_epochs or (due and affordable):
                val_loop.run()
                validations += 1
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
            self.progress = self._spent()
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


@LOOPS.register_module()
class StepBudgetLoop(BudgetLoop):
    """The whole schedule in `steps` batches. Nothing in it depends on the machine's speed."""

    def __init__(self, runner: Runner, dataloader: Any, steps: int, **options: Any) -> None:
        super().__init__(runner, dataloader, **options)
        self.steps = steps

    def _start(self) -> None:
        self.progress = self._spent()

    def _spent(self) -> float:
        return min(self._iter / self.steps, 1.0)

    def _share_of_one_step(self) -> float:
        return 1 / self.steps


@LOOPS.register_module()
class TimeBudgetLoop(BudgetLoop):
    """The whole schedule in `minutes`."""

    def __init__(self, runner: Runner, dataloader: Any, minutes: float, **options: Any) -> None:
        super().__init__(runner, dataloader, **options)
        self.seconds = 60 * minutes

    def _start(self) -> None:
        self.progress = self._epoch / self.max_epochs
        self._zero_time = time.monotonic() - self.progress * self.seconds

    def _spent(self) -> float:
        # The first process's clock: every process must take the same number of steps.
        spent = [min((time.monotonic() - self._zero_time) / self.seconds, 1.0)]
        broadcast_object_list(spent)
        return spent[0]

    def _share_of_one_step(self) -> float:
        return self.progress / max(self._iter, 1)
