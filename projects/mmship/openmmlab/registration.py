"""Adds a project's parts to an OpenMMLab library when, and only if, that library is imported."""

import sys
from types import ModuleType

from wrapt import register_post_import_hook

import mmship.openmmlab.missing_ops  # noqa: F401

_FORKS = {
    "mmengine": "onedl-mmengine",
    "mmcv": "onedl-mmcv",
    "mmcv-lite": "onedl-mmcv",
    "mmdet": "onedl-mmdetection",
    "mmpretrain": "onedl-mmpretrain",
}


def _give_ssd_head_its_loss_attribute(ssd_head: ModuleType) -> None:
    # BaseDenseHead.predict reads self.loss_cls, which SSDHead never sets.
    ssd_head.SSDHead.loss_cls = None


def _share_exec_namespace(rewriter: ModuleType) -> None:
    """MMDeploy's rewriters run `exec("import x")` in a function and then `eval("x.y")`, which PEP 667 broke.

    So each gets an `exec` that imports into the module's globals, where `eval` looks too.
    """

    def run(statement: str) -> None:
        callers_locals = None if statement.startswith("import ") else sys._getframe(1).f_locals
        exec(statement, vars(rewriter), callers_locals)

    vars(rewriter)["exec"] = run


def _name_mixed_installs(mmengine: ModuleType) -> None:
    """The forks use the same folders as upstream's packages, so having both leaves a blend of the two."""
    from importlib.metadata import distributions  # slow to import

    for upstream, fork in _FORKS.items():
        names = [name for name in (upstream, fork) if any(distributions(name=name))]
        if len(names) == 2:
            print(
                f"mmship: both {upstream} and {fork} are installed and overwrite each other. "
                f"Run `pip uninstall {upstream} {fork}`, then install one of them",
                file=sys.stderr,
            )


def extend(library: str, parts: str) -> None:
    """Make `library`'s registries import the module `parts` on their first look-up.

    This is how they find their own parts, and it keeps `import swintfrm` free of torch.
    """

    def add_location(registries: ModuleType) -> None:
        for registry in vars(registries).values():
            if isinstance(registry, registries.Registry) and registry.scope == library:
                registry._locations = [*registry._locations, parts]
                registry._imported = False

    register_post_import_hook(add_location, f"{library}.registry")


register_post_import_hook(_name_mixed_installs, "mmengine")
register_post_import_hook(_give_ssd_head_its_loss_attribute, "mmdet.models.dense_heads.ssd_head")
register_post_import_hook(_share_exec_namespace, "mmdeploy.core.rewriters.rewriter_utils")
register_post_import_hook(_share_exec_namespace, "mmdeploy.core.rewriters.function_rewriter")
