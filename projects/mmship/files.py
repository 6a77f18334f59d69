"""Writing files so that a crash or a full disk never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from platformdirs import user_cache_path

from mmship.errors import UserError


def cache_folder() -> Path:
    """For what can be made again: compiled models and pieces of coastline."""
    return Path(os.environ.get("MMSHIP_CACHE") or user_cache_path("mmship"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(scratch)):  # a full disk names no file
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def growing(path: Path, mode: str, **options: Any) -> Iterator[IO[Any]]:
    """A new file for a live stream. It never replaces another, whose content could not be had again."""
    if path.exists():
        raise UserError(f"{path}: already exists; give the stream's output a new name")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open(mode, **options) as file:
            yield file
    finally:
        if path.exists() and not path.stat().st_size:
            path.unlink()
