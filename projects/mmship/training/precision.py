"""bfloat16 training wherever the hardware computes it natively."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from mmengine.optim import OptimWrapper
from mmengine.registry import OPTIM_WRAPPERS
from torch import nn


@cache
def has_native_bfloat16(device_type: str) -> bool:
    """Emulated bfloat16 is several times slower than float32."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    cpu = torch.cpu.get_capabilities()
    # Intel's cores gain only through AMX, which some virtual machines hide. Without it they lose a quarter.
    return device_type == "cpu" and bool(cpu.get("amx_bf16" if "Intel" in cpu["cpu_name"] else "avx512_bf16"))


@OPTIM_WRAPPERS.register_module()
class Bfloat16OptimWrapper(OptimWrapper):
    """Mixed precision that also works on CPUs, which MMEngine's AmpOptimWrapper refuses."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        device = next(model.parameters()).device.type
        autocast = torch.autocast(device, torch.bfloat16, enabled=has_native_bfloat16(device))
        with super().optim_context(model), autocast:
            yield
