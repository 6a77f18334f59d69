"""SiLU or ReLU in a part's Conv blocks. ReLU is much faster in 8-bit integers.

Weights that were trained with one give wrong answers with the other, and nothing in their shapes says so. So a part
with ReLU saves a marker among its weights, and any other part that loads those weights changes to ReLU.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn

from swintfrm.models.blocks import set_activation

RELU_MARKER = "relu_marker"


def choose_activation(part: nn.Module, relu: bool) -> None:
    """Call it once, when the part's blocks are built. With `relu`, even weights from SiLU are trained on with ReLU."""
    _use(part, relu)
    if not relu:
        part.register_load_state_dict_pre_hook(_follow_weights)


def _use(part: nn.Module, relu: bool) -> None:
    set_activation(part, nn.ReLU(inplace=True) if relu else nn.SiLU())
    device = next(part.parameters()).device
    part.register_buffer(RELU_MARKER, torch.ones((), device=device) if relu else None)  # None is not saved


def _follow_weights(part: nn.Module, weights: Mapping[str, Any], prefix: str, *unused: Any) -> None:
    if any(name.startswith(prefix) for name in weights):
        _use(part, prefix + RELU_MARKER in weights)
