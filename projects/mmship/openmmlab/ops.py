"""`mmcv._ext` from torchvision, for the mmcv that pip builds without a compiler.

The functions keep the compiled ops' conventions: results are written into the tensors passed in.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

import torch
import torchvision
from torch import Tensor

from mmship.errors import UserError


def _needs_compiled_build(name: str) -> NoReturn:
    raise UserError(
        f"this model needs mmcv's compiled op '{name}'. Install a compiled mmcv: "
        "conda-forge has one, or build onedl-mmcv from source with MMCV_WITH_OPS=1"
    )


def _focal_loss(logits: Tensor, labels: Tensor, weight: Tensor, gamma: float, alpha: float) -> Tensor:
    classes = logits.shape[1]
    targets = torch.nn.functional.one_hot(labels, classes + 1)[:, :classes].to(logits.dtype)
    loss = torchvision.ops.sigmoid_focal_loss(logits, targets, alpha, gamma)
    return loss * weight[labels, None] if weight.numel() else loss


def _deform_geometry(options: dict[str, Any]) -> list[Any]:
    names = ("dH", "dW", "padH", "padW", "dilationH", "dilationW", "group", "deformable_group")
    return [*(options[name] for name in names), False]  # no modulation mask


def _deform_gradients(grad: Tensor, features: Tensor, weight: Tensor, offset: Tensor, options: Any) -> Any:
    """Of the features, the weight and the offset."""
    unused = (features.new_zeros(len(features), 1), weight.new_zeros(len(weight)))
    return torch.ops.torchvision._deform_conv2d_backward(
        grad, features, weight, offset, *unused, *_deform_geometry(options)
    )


class TorchvisionOps(ModuleType):
    """The ops that common detectors call. Any other raises an error when it is called."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **kwargs: _needs_compiled_build(name)

    @staticmethod
    def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
        boxes = boxes.float() + boxes.new_tensor([0, 0, offset, offset])
        return torchvision.ops.nms(boxes, scores.float(), iou_threshold)

    @staticmethod
    def roi_align_forward(features: Tensor, rois: Tensor, output: Tensor, *argmax: Tensor, **options: Any) -> None:
        if options["pool_mode"] != 1:
            _needs_compiled_build("roi_align with max pooling")
        output.copy_(
            torchvision.ops.roi_align(
                features.float(),  # under autocast; 16 bits would round a region's edges to several pixels
                rois.float(),
                (options["aligned_height"], options["aligned_width"]),
                options["spatial_scale"],
                options["sampling_ratio"],
                options["aligned"],
            )
        )

    @staticmethod
    def roi_align_backward(
        grad: Tensor, rois: Tensor, argmax_y: Tensor, argmax_x: Tensor, grad_input: Tensor, **options: Any
    ) -> None:
        grad_input.copy_(
            torch.ops.torchvision._roi_align_backward(
                grad.float(),
                rois.float(),
                options["spatial_scale"],
                options["aligned_height"],
                options["aligned_width"],
                *grad_input.shape,
                options["sampling_ratio"],
                options["aligned"],
            )
        )

    @staticmethod
    def sigmoid_focal_loss_forward(
        logits: Tensor, labels: Tensor, weight: Tensor, output: Tensor, gamma: float, alpha: float
    ) -> None:
        output.copy_(_focal_loss(logits, labels, weight, gamma, alpha))

    @staticmethod
    def sigmoid_focal_loss_backward(
        logits: Tensor, labels: Tensor, weight: Tensor, grad_input: Tensor, gamma: float, alpha: float
    ) -> None:
        with torch.enable_grad():
            logits = logits.detach().requires_grad_()
            total = _focal_loss(logits, labels, weight, gamma, alpha).sum()
            grad_input.copy_(torch.autograd.grad(total, logits)[0])

    @staticmethod
    def deform_conv_forward(
        features: Tensor, weight: Tensor, offset: Tensor, output: Tensor, *buffers: Tensor, **options: Any
    ) -> None:
        unused = (features.new_zeros(len(features), 1), weight.new_zeros(len(weight)))
        output.copy_(torch.ops.torchvision.deform_conv2d(features, weight, offset, *unused, *_deform_geometry(options)))

    @staticmethod
    def deform_conv_backward_input(
        features: Tensor,
        offset: Tensor,
        grad: Tensor,
        grad_input: Tensor,
        grad_offset: Tensor,
        weight: Tensor,
        *buffers: Tensor,
        **options: Any,
    ) -> None:
        gradients = _deform_gradients(grad, features, weight, offset, options)
        grad_input.copy_(gradients[0])
        grad_offset.copy_(gradients[2])

    @staticmethod
    def deform_conv_backward_parameters(
        features: Tensor, offset: Tensor, grad: Tensor, grad_weight: Tensor, *buffers: Tensor, **options: Any
    ) -> None:
        # The weight's gradient does not depend on its values, so the zeros in grad_weight serve.
        grad_weight.add_(_deform_gradients(grad, features, grad_weight, offset, options)[1], alpha=options["scale"])
