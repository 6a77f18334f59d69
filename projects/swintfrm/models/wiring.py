"""Finds the channels and strides that a backbone or neck gives, and names a part that expects others."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from mmship.errors import UserError

_SIDE = 128  # pixels: the coarsest level of a pyramid then has one cell
_OURS = ("swintfrm.", "empvit.")


def trial_image(backbone: nn.Module) -> Tensor:
    first = next(layer for layer in backbone.modules() if isinstance(layer, nn.Conv2d))
    return first.weight.new_zeros(1, first.in_channels, _SIDE, _SIDE)


def trial_run(part: nn.Module, inputs: Any) -> Sequence[Tensor]:
    """The part's maps. Its batch statistics stay as they are."""
    was_training = part.training
    part.eval()
    with torch.no_grad():
        maps = part(inputs)
    part.train(was_training)
    return maps


def channels_of(maps: Sequence[Tensor]) -> list[int]:
    return [level.shape[1] for level in maps]


def strides_of(maps: Sequence[Tensor]) -> list[int]:
    return [_SIDE // level.shape[3] for level in maps]


def check_fit(name: str, cfg: Mapping[str, Any], maps: Sequence[Tensor]) -> None:
    """Compare what the config of the part `model.NAME` expects with the maps that it will get."""
    expected = {
        "in_channels": (cfg.get("in_channels"), channels_of(maps)),
        "strides": (cfg.get("strides"), strides_of(maps)),
        "anchor_generator.strides": ((cfg.get("anchor_generator") or {}).get("strides"), strides_of(maps)),
    }
    for key, (wanted, given) in expected.items():
        if wanted is not None and per_level(wanted, len(given)) != given:
            raise UserError(f"model.{name}.{key} is {wanted}, but the part before it gives {given}")


def check_neck(cfg: Any, maps: Sequence[Tensor]) -> None:
    """Only a list of widths says what it expects of each level."""
    widths = cfg.get("in_channels") if isinstance(cfg, Mapping) else None
    if isinstance(widths, Sequence) and list(widths) != channels_of(maps)[::-1]:  # YOLOV3Neck lists them backwards
        check_fit("neck", cfg, maps)


def per_level(value: int | Sequence[int], levels: int) -> list[int]:
    """MMDetection's heads take one number for all levels."""
    return [value] * levels if isinstance(value, int) else list(value)


def check_wiring(detector: Any, cfg: Mapping[str, Any]) -> None:
    """For any detector that has one of our parts beside stock ones."""
    if not cfg.get("neck") or not any(type(part).__module__.startswith(_OURS) for part in detector.children()):
        return
    maps = trial_run(detector.backbone, trial_image(detector.backbone))
    check_neck(cfg["neck"], maps)
    maps = trial_run(detector.neck, maps)
    for name in ("rpn_head", "bbox_head"):
        head = cfg.get(name) or {}
        if "strides" in head or "anchor_generator" in head:
            check_fit(name, head, maps)
