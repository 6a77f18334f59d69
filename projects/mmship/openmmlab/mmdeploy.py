"""What MMDeploy 1.3.1 needs to run on a current PyTorch."""

import contextlib
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from unittest.mock import patch

import torch

from mmship.errors import UserError


def require_mmdeploy() -> None:
    if find_spec("mmdeploy") is None:
        raise UserError(
            "exporting needs MMDeploy. In the mmship folder, run `make install-all`, which is: "
            'pip install ".[export]" && pip install --no-deps mmdeploy==1.3.1'
        )


@contextlib.contextmanager
def torch_as_mmdeploy_knew_it() -> Iterator[None]:
    """Its rewriters need the TorchScript exporter, and its RoIAlign a cast helper that has been removed."""
    # Its version of attention adds a dropout in training mode. PyTorch now exports attention itself.
    rewrites = import_module("mmdeploy.core").FUNCTION_REWRITER._registry._rewrite_records
    import_module("mmdeploy.pytorch")
    rewrites.pop("torch.nn.functional.scaled_dot_product_attention", None)

    def cast_long(graph: object, value: object, non_blocking: bool) -> object:
        return graph.op("Cast", value, to_i=torch.onnx.TensorProtoDataType.INT64)  # type: ignore[attr-defined]

    with (
        warnings.catch_warnings(action="ignore"),
        patch.object(torch.onnx, "export", partial(torch.onnx.export, dynamo=False)),
        patch.object(import_module("torch.onnx.symbolic_opset9"), "_cast_Long", cast_long, create=True),
    ):
        try:
            yield
        finally:
            if utils := sys.modules.get("mmpretrain.models.utils"):  # its rewriter puts this back as a method
                utils.ShiftWindowMSA.get_attn_mask = staticmethod(utils.ShiftWindowMSA.get_attn_mask)


def avoid_softmax_preselection(model: torch.nn.Module) -> None:
    """Its pre-selection for softmax heads such as SSD's drops the last class, which may be the only one."""
    head = getattr(model, "bbox_head", None)
    if head is not None and getattr(head, "use_sigmoid_cls", True) is False:
        head.test_cfg.nms_pre = -1
