"""Takes a batch that is too large for the memory in pieces, and adds up their gradients."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from mmengine.dist import broadcast_object_list
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.optim import OptimWrapper
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from torch import Tensor, nn

CPU_GIGABYTES = 4.0  # fixed, so that a run is the same on every CPU
_SHARE_OF_GPU = 0.55
_SMALLEST_PIECE = 2  # batch norm cannot take one sample's 1 x 1 map

type Batch = dict[str, Any]


def _part(batch: Batch, indices: Any) -> Batch:
    return {key: x[list(indices)] if isinstance(x, Tensor) else [x[i] for i in indices] for key, x in batch.items()}


def _trial(model: Any, optimiser: OptimWrapper, batch: Batch) -> tuple[float, int]:
    """The batch's loss, and the bytes that its gradient would need. It leaves the model as it was."""
    kept: dict[int, Any] = {}
    weights = {parameter.untyped_storage().data_ptr() for parameter in model.parameters()}

    def note(tensor: Tensor) -> None:
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()

    buffers = [buffer.clone() for buffer in model.buffers()]
    counting = torch.autograd.graph.saved_tensors_hooks(note, lambda unused: unused)
    with torch.random.fork_rng([]), optimiser.optim_context(model), counting:
        loss, _ = model.parse_losses(model(**model.data_preprocessor(batch, True), mode="loss"))
    for buffer, before in zip(model.buffers(), buffers, strict=True):
        buffer.copy_(before)
    size = sum(storage.nbytes() for address, storage in kept.items() if address not in weights)
    kept.clear()
    return loss.item(), size


class _Piece:
    """What `train_step` gets in place of the optimiser. Only the last piece updates the weights."""

    def __init__(self, optimiser: OptimWrapper, weight: float, is_last: bool) -> None:
        self.optimiser, self.weight, self.is_last = optimiser, weight, is_last

    def optim_context(self, model: nn.Module) -> AbstractContextManager[None]:
        return self.optimiser.optim_context(model)

    def update_params(self, loss: Tensor) -> None:
        if self.is_last:
            self.optimiser.update_params(self.weight * loss)
        else:
            self.optimiser.backward(self.optimiser.scale_loss(self.weight * loss))
            self.optimiser._inner_count -= 1  # a config's own accumulative_counts is in whole batches


def train_in_pieces(
    train_step: Callable[..., dict[str, Tensor]], size: int, is_sum: bool, batch: Batch, optim_wrapper: OptimWrapper
) -> dict[str, Tensor]:
    """One step, in pieces of up to `size` samples. `is_sum` says that the loss is a sum over them, not a mean."""
    count = len(batch["inputs"])
    edges = np.linspace(0, count, math.ceil(count / size) + 1).round().astype(int).tolist()
    losses: dict[str, Any] = {}
    for start, stop in pairwise(edges):
        weight = 1 if is_sum else (stop - start) / count
        piece = _Piece(optim_wrapper, weight, is_last=stop == count)
        for name, value in train_step(_part(batch, range(start, stop)), piece).items():
            losses[name] = losses.get(name, 0) + weight * value.detach()
    return losses


@HOOKS.register_module()
class PiecesHook(Hook):
    """Measures the first batch. If its activations need more than `gigabytes`, every batch goes in pieces."""

    def __init__(self, gigabytes: float | None = None) -> None:
        self.gigabytes = gigabytes
        self._measured = False

    def _allowance(self, device: torch.device) -> float:
        if device.type == "cuda" and not self.gigabytes:
            return _SHARE_OF_GPU * torch.cuda.get_device_properties(device).total_memory
        return 1e9 * (self.gigabytes or CPU_GIGABYTES)

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if self._measured or len(data_batch["inputs"]) <= _SMALLEST_PIECE:
            return
        self._measured = True
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        sample = list(range(_SMALLEST_PIECE))
        loss, memory = _trial(model, runner.optim_wrapper, _part(data_batch, sample))
        sizes = [max(int(len(sample) * self._allowance(next(model.parameters()).device) / memory), _SMALLEST_PIECE)]
        broadcast_object_list(sizes)  # every process must take the same number of pieces
        if sizes[0] < len(data_batch["inputs"]):
            with torch.no_grad():  # the YOLO family sums its loss over a batch, and the others average it
                is_sum = _trial(model, runner.optim_wrapper, _part(data_batch, 2 * sample))[0] > 1.5 * loss
            runner.model.train_step = partial(train_in_pieces, runner.model.train_step, sizes[0], is_sum)
            runner.logger.info(f"To save memory, each batch is computed in pieces of up to {sizes[0]}")
