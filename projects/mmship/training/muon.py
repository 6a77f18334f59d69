"""Muon, which needs far fewer steps than AdamW on short schedules.

`torch.optim.Muon` takes neither convolution kernels nor the rest of a model's parameters.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from mmengine.registry import OPTIMIZERS
from torch import Tensor

from mmship.training.precision import has_native_bfloat16

_SMALLEST_MATRIX_SIDE = 16


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of (batch, rows, columns) towards 1 by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    if has_native_bfloat16(x.device.type):
        x = x.bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.to(matrices.dtype)


def _is_matrix(parameter: Tensor) -> bool:
    if parameter.ndim < 2 or min(len(parameter), parameter[0].numel()) < _SMALLEST_MATRIX_SIDE:
        return False
    return parameter.shape[1] > 1  # depthwise and one-channel kernels do not mix channels


@OPTIMIZERS.register_module()
class MuonAdam(torch.optim.Optimizer):
    """Muon with weight decay for matrices and kernels; Adam without decay for everything else."""

    def __init__(self, params: Iterable[Any], lr: float, momentum: float = 0.95, weight_decay: float = 0.0) -> None:
        super().__init__(params, {"lr": lr, "momentum": momentum, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices: dict[torch.Size, list[Tensor]] = defaultdict(list)
            others: list[Tensor] = []
            for parameter in group["params"]:
                if parameter.grad is not None:
                    (matrices[parameter.shape] if _is_matrix(parameter) else others).append(parameter)
            for same_shape in matrices.values():
                self._muon_step(same_shape, group)
            if others:
                self._adam_step(others, group)

    def _buffers(self, parameters: list[Tensor], name: str) -> list[Tensor]:
        for parameter in parameters:
            if name not in self.state[parameter]:
                self.state[parameter][name] = torch.zeros_like(parameter)
        return [self.state[parameter][name] for parameter in parameters]

    def _muon_step(self, parameters: list[Any], group: dict[str, Any]) -> None:
        grads = [parameter.grad for parameter in parameters]
        means = self._buffers(parameters, "mean")
        torch._foreach_lerp_(means, grads, 1 - group["momentum"])
        nesterov = torch.stack(torch._foreach_lerp(grads, means, group["momentum"]))
        updates = orthogonalise(nesterov.flatten(2))
        # This scale gives the update Adam's typical size, so one learning rate serves both.
        scale = 0.2 * max(updates.shape[1:]) ** 0.5
        torch._foreach_mul_(parameters, 1 - group["lr"] * group["weight_decay"])
        torch._foreach_add_(parameters, updates.reshape(nesterov.shape).unbind(), alpha=-group["lr"] * scale)

    def _adam_step(self, parameters: list[Any], group: dict[str, Any]) -> None:
        grads = [parameter.grad for parameter in parameters]
        means, squares = self._buffers(parameters, "mean"), self._buffers(parameters, "square")
        group["steps"] = steps = group.get("steps", 0) + 1
        torch._foreach_lerp_(means, grads, 0.1)
        torch._foreach_lerp_(squares, torch._foreach_mul(grads, grads), 0.01)
        spreads = torch._foreach_sqrt(squares)
        torch._foreach_add_(spreads, 1e-9)
        bias_correction = (1 - 0.99**steps) ** 0.5 / (1 - 0.9**steps)
        torch._foreach_addcdiv_(parameters, means, spreads, -group["lr"] * bias_correction)
