"""Supplies `mmcv._ext` where mmcv was built without it.

mmship.pth imports this when Python starts, because MMDetection's own test.py needs the ops before it reads a config.
So it must import nothing that takes time.
"""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType


class MissingOpsFinder:
    """It is asked after Python's own finders, so a compiled build wins."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == "mmcv._ext" else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        from mmship.openmmlab.ops import TorchvisionOps

        return TorchvisionOps(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """`create_module` has done it all."""


sys.meta_path.append(MissingOpsFinder())
