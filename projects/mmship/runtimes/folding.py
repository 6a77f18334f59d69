"""Merges layers that are linear at inference into one."""

from itertools import pairwise

from mmcv.cnn import ConvModule
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval


def fold_linear_layers(module: nn.Module) -> nn.Module:
    """Fold batch norm into the convolution before it, in place. Then call modules' own `fold` methods."""
    for child in module.children():
        fold_linear_layers(child)
    if isinstance(module, nn.Sequential):
        for index, (first, second) in enumerate(pairwise(list(module))):
            if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
                module[index], module[index + 1] = fuse_conv_bn_eval(first, second), nn.Identity()
    elif isinstance(module, ConvModule) and module.order[:2] == ("conv", "norm"):
        if type(module.conv) is nn.Conv2d and isinstance(module.norm, nn.BatchNorm2d):
            module.conv = fuse_conv_bn_eval(module.conv, module.norm)
            setattr(module, module.norm_name, nn.Identity())
    elif callable(fold := getattr(module, "fold", None)) and not isinstance(fold, nn.Module):
        fold()
    return module
