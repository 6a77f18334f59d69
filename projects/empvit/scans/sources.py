"""One way in for every kind of source."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from empvit.scans.live import LiveScanner
from empvit.scans.lmd_scandata import decode_stream
from empvit.scans.point_files import read_csv, read_numpy
from empvit.scans.scan import Scan, Skips
from mmship.errors import UserError

_TABLES, _ARRAYS, _BAGS = (".csv", ".tsv"), (".npy", ".npz"), (".bag", ".mcap", ".db3")
SCAN_SUFFIXES = (*_TABLES, *_ARRAYS, *_BAGS, ".bin", ".log", ".raw", ".dat", ".txt")


@dataclass(frozen=True)
class ReadOptions:
    topic: str | None = None
    """Which scanner of a bag."""
    field_of_view: float | None = None
    """Degrees that ranges without angles span, centred straight ahead."""
    seconds: float | None = None
    """How long to read a live scanner."""
    record: IO[bytes] | None = None
    """Gets a live scanner's bytes."""


def is_live(source: str) -> bool:
    return source.lower().startswith("tcp://")


def is_scan_file(path: Path) -> bool:
    """A ROS 2 bag is a folder, but counts as one file."""
    if path.is_dir():
        return (path / "metadata.yaml").is_file()
    return path.suffix.lower() in SCAN_SUFFIXES and not path.name.startswith(".")


def files_of(source: str | Path) -> list[Path]:
    """The files that reading a source opens."""
    path = Path(source)
    if path.is_dir():
        return [path / "metadata.yaml", *(file for file in path.iterdir() if {*file.suffixes} & {*_BAGS})]
    return [path]


def _read_file(path: Path, skips: Skips, options: ReadOptions) -> Iterator[Scan]:
    suffix = path.suffix.lower()
    if not path.exists():
        raise UserError(f"{path}: no such file")
    if path.is_dir() and not is_scan_file(path):
        raise UserError(f"{path}: is a folder, and not a ROS 2 bag")
    if path.is_dir() or suffix in _BAGS:
        from empvit.scans.bags import read_bag  # slow to import

        yield from read_bag(path, options.topic)
    elif suffix in _ARRAYS:
        yield from read_numpy(path, skips, options.field_of_view)
    else:
        with path.open("rb") as file:
            opening = file.read(1 << 20)
            if suffix in _TABLES or (suffix == ".txt" and b"\x02" not in opening):
                yield from read_csv(path, skips, options.field_of_view)
            else:
                yield from decode_stream(chain([opening], iter(partial(file.read, 1 << 20), b""), [b""]), skips)


def read_scans(source: str | Path, options: ReadOptions | None = None) -> Iterator[Scan]:
    """The scans of a file or of `tcp://HOST:PORT`. Damage is counted on standard error, if any scan is good."""
    options, skips = options or ReadOptions(), Skips()
    scans: Iterable[Scan] = (
        LiveScanner(str(source), skips, options.seconds, options.record)
        if is_live(str(source))
        else _read_file(Path(source), skips, options)
    )
    count = 0
    for scan in scans:
        count += 1
        yield scan
    skipped = ", ".join(f"{cause} ({times})" for cause, times in (+skips).items())
    if not count:
        raise UserError(f"{source}: holds no usable scan" + (f": {skipped}" if skipped else ""))
    if skipped:
        print(f"mmship: {source}: read {count} scans; skipped: {skipped}", file=sys.stderr)
