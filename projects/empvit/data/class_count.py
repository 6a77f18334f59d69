"""Names a head that has the wrong number of classes. `mmship train` sets it, and MMPretrain's script does not."""

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmpretrain.registry import HOOKS

from mmship.errors import UserError


@HOOKS.register_module()
class ClassCountHook(Hook):
    def before_train(self, runner: Runner) -> None:
        classes = runner.train_dataloader.dataset.metainfo["classes"]
        if (runner.cfg.model.get("head") or {}).get("num_classes", len(classes)) != len(classes):
            raise UserError(f"the classes are {', '.join(classes)}, so set model.head.num_classes={len(classes)}")
