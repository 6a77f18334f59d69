"""Writing files so that a crash or a full disk never leaves half of one, and no input is lost."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from platformdirs import user_cache_path

from mmship.errors import UserError


def cache_folder() -> Path:
    """For what can be made again: compiled models and pieces of coastline."""
    return Path(os.environ.get("MMSHIP_CACHE") or user_cache_path("mmship"))


def _identity(path: str | Path) -> object:
    """Equal for every spelling of a file, and for its symbolic and hard links."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def refuse_to_overwrite(inputs: Iterable[str | Path | None], outputs: Iterable[Path | None]) -> None:
    """Call it before any work, with every file that will be read and every file that will be written."""
    written: dict[object, Path] = {}
    for output in filter(None, outputs):
        if (identity := _identity(output)) in written:
            raise UserError(f"{output}: is given for two outputs, and one would overwrite the other")
        written[identity] = output
    if not any(output.exists() for output in written.values()):
        return  # spares listing a large data set
    for source in filter(None, inputs):
        if clash := written.get(_identity(source)):
            alias = "" if str(source) == str(clash) else f" ({source})"
            raise UserError(f"{clash}: is an input{alias}, and would be overwritten; give the output another name")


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
