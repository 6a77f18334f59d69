"""The error that commands report in one line, with exit status 2."""

from importlib import import_module
from types import ModuleType

LESS_MEMORY = "Add --cfg-options piece_gigabytes=1 train_dataloader.num_workers=1 to use less"


class UserError(ValueError):
    """A mistake that the user can put right. The message names the file and the cause."""


def require(module: str, extra: str) -> ModuleType:
    """Import a module that one of mmship's extras installs."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(f'{module} is not installed. In the mmship folder, run: pip install ".[{extra}]"') from error
