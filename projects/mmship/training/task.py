"""What a project adds to the shared training procedure."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmengine import Config


@dataclass(frozen=True)
class Task:
    name: str
    use_data: Callable[[Config, Path | None], None]
    """Point the config at `--data`, or check the data that it names."""
    describe_input: Callable[[Config], dict[str, Any]]
    """The model file's `input` entry."""
    default_threshold: float
    """For when no validation metric chooses one."""
