"""One way in for every kind of source."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from empvit.scans.clock import as_date
from empvit.scans.clouds import read_pcd
from empvit.scans.file_names import ARRAYS, BAGS, TABLES, bag_parts, is_scan_file
from empvit.scans.live import LiveScanner
from empvit.scans.lmd_scandata import decode_stream, decode_telegrams, timed_scans
from empvit.scans.point_files import read_csv, read_numpy
from empvit.scans.scan import Scan, Skips
from empvit.scans.telegram_text import bytes_in_dump, telegrams_in_lines, text_lines
from mmship.errors import UserError

FORMATS = "SICK logs as bytes or text, pcap and pcapng captures, ROS bags, PCD files, CSV tables and NumPy files"
# pcapng, then pcap with microseconds and with nanoseconds, in both byte orders.
_CAPTURE_STARTS = tuple(map(bytes.fromhex, ("0a0d0d0a", "d4c3b2a1", "a1b2c3d4", "4d3cb2a1", "a1b23c4d")))
_FRAMED = re.compile(rb"\x02\x02\x02\x02....s[A-Z][A-Z]|\x02s[A-Z][A-Z] LMDscandata [^\x02\x03]{20,}\x03", re.DOTALL)
_CHUNK_BYTES, _SAMPLE_BYTES = 1 << 20, 1 << 16


@dataclass(frozen=True)
class ReadOptions:
    topic: str | None = None
    """Which scanner: a bag's TOPIC or TOPIC:FRAME_ID, or an address in a packet capture."""
    field_of_view: float | None = None
    """Degrees that ranges without angles span, centred straight ahead."""
    seconds: float | None = None
    """How long to read a live scanner."""
    record: IO[bytes] | None = None
    """Gets a live scanner's bytes."""
    stop: Callable[[], bool] | None = None
    """Ends a live scanner's stream once it returns True."""


def is_live(source: str) -> bool:
    return source.lower().startswith("tcp://")


def _read_by_content(path: Path, skips: Skips, options: ReadOptions) -> Iterator[Scan]:
    """Logs, captures and tables are saved under any suffix."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        opening = file.read(_CHUNK_BYTES)
        chunks = chain([opening], iter(partial(file.read, _CHUNK_BYTES), b""))
        sample = partial(text_lines, [opening[:_SAMPLE_BYTES]], Skips())
        if opening.startswith(_CAPTURE_STARTS):
            from empvit.scans.captures import read_capture  # slow to import

            yield from read_capture(path, skips, options.topic)
        elif suffix not in TABLES and _FRAMED.search(opening):
            yield from decode_stream(chain(chunks, [b""]), skips)
        elif any(b"DIST" in telegram.payload for telegram in telegrams_in_lines(sample())):
            yield from timed_scans(decode_telegrams(telegrams_in_lines(text_lines(chunks, skips)), skips))
        elif suffix not in TABLES and b"LMDscandata" in b"".join(bytes_in_dump(sample())):
            yield from decode_stream(chain(bytes_in_dump(text_lines(chunks, skips)), [b""]), skips)
        elif suffix in TABLES or (suffix == ".txt" and b"\x02" not in opening):
            yield from read_csv(path, skips, options.field_of_view)
        else:  # a log may begin with anything
            scans = decode_stream(chain(chunks, [b""]), skips)
            if first := next(scans, None):
                yield from chain([first], scans)
            elif not skips:
                raise UserError(f"{path}: holds no usable scan; mmship reads {FORMATS}")


def _read_file(path: Path, skips: Skips, options: ReadOptions) -> Iterator[Scan]:
    name = path.name.lower()
    if not path.exists():
        raise UserError(f"{path}: no such file")
    if path.is_dir() and not (is_scan_file(path) or bag_parts(path)):
        raise UserError(f"{path}: is a folder, and not a ROS 2 bag")
    if path.is_dir() or name.endswith(BAGS):
        from empvit.scans.bags import read_bag  # slow to import

        return read_bag(path, skips, options.topic)
    if name.endswith(ARRAYS):
        return read_numpy(path, skips, options.field_of_view)
    if name.endswith(".pcd"):
        return read_pcd(path)
    return _read_by_content(path, skips, options)


def read_scans(source: str | Path, options: ReadOptions | None = None) -> Iterator[Scan]:
    """The scans of a file or of `tcp://HOST:PORT`. Damage is counted on standard error, if any scan is good."""
    options, skips = options or ReadOptions(), Skips()
    scans: Iterable[Scan] = (
        LiveScanner(str(source), skips, options.seconds, options.record, stop=options.stop)
        if is_live(str(source))
        else _read_file(Path(source), skips, options)
    )
    count = 0
    for scan in scans:
        count += 1
        yield replace(scan, date=scan.time) if scan.date is None and as_date(scan.time) else scan
    report_skips(source, count, skips)


def report_skips(source: str | Path, count: int, skips: Skips) -> None:
    """Raises if none of a source's scans was good."""
    skipped = ", ".join(f"{cause} ({times})" for cause, times in (+skips).items())
    if not count:
        raise UserError(f"{source}: holds no usable scan" + (f": {skipped}" if skipped else ""))
    if skipped:
        print(f"mmship: {source}: read {count} scans; skipped: {skipped}", file=sys.stderr)
