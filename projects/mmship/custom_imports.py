"""Imports the user's own modules, which register their parts. Only the user names them, never a model file."""

import contextlib
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from mmship.errors import UserError


def make_importable(folder: Path) -> None:
    """Last on the path, so that nothing in it hides an installed package."""
    import_module("mmship.openmmlab.registration")  # such a module may be the first to import MMDetection
    if (name := str(folder.resolve())) not in sys.path:
        sys.path.append(name)


def import_custom(modules: str | Sequence[str]) -> None:
    """Each is a module's name, which may lie in the current folder, or the path of a .py file."""
    for module in [modules] if isinstance(modules, str) else modules:
        path = Path(module)
        make_importable(path.parent if path.suffix == ".py" else Path())
        try:
            with contextlib.redirect_stdout(sys.stderr):  # standard output may be a table
                import_module(path.stem if path.suffix == ".py" else module)
        except (ImportError, SyntaxError) as error:
            raise UserError(f"{module}: cannot import it: {error}") from error
