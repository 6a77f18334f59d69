"""Opens ROS 1 bags, ROS 2 bags and MCAP files, and chooses the scanner's topic."""

import shutil
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from compression import zstd
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import apsw
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.rosbag1 import ReaderError as Bag1Error
from rosbags.rosbag2 import ReaderError as Bag2Error
from rosbags.typesys import Stores, get_typestore

from empvit.scans.file_names import bag_parts
from empvit.scans.ros_messages import SCAN_TYPES, FramedScan, first_echo_scans, scan_of_message
from empvit.scans.scan import Scan, Skips
from mmship.errors import UserError

_DAMAGE = (
    *(AnyReaderError, Bag1Error, Bag2Error),
    # rosbags lets these through from a damaged file.
    *(apsw.Error, sqlite3.Error, zstd.ZstdError, struct.error, EOFError, UnicodeError, KeyError),
)
_ZSTD_START = b"\x28\xb5\x2f\xfd"


def _plain_copy(path: Path, stack: ExitStack) -> Path:
    """A storage file as rosbags can read it alone: unpacked, and with the messages in its write-ahead log."""
    log = path.with_name(f"{path.name}-wal")
    if path.suffix != ".zstd" and not (log.is_file() and log.stat().st_size):
        return path
    copy = Path(stack.enter_context(TemporaryDirectory()), path.name.removesuffix(".zstd"))
    if path.suffix == ".zstd":
        with zstd.open(path) as packed, copy.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    else:
        path.copy(copy)
        log.copy_into(copy.parent)
        with closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA wal_checkpoint")
    return copy


def _open(path: Path, stack: ExitStack) -> AnyReader:
    return stack.enter_context(AnyReader([path], default_typestore=get_typestore(Stores.LATEST)))


def _open_parts(path: Path, skips: Skips, stack: ExitStack) -> list[AnyReader]:
    """A recorder that was killed leaves no usable metadata, but its storage files describe themselves."""
    if not path.is_dir():
        return [_open(_plain_copy(path, stack), stack)]
    with suppress(*_DAMAGE, FileNotFoundError):
        reader = _open(path, stack)
        if any(found.msgtype in SCAN_TYPES for found in reader.connections):
            return [reader]
    readers, failure = [], "it has no .db3 or .mcap file"
    for part in bag_parts(path):
        try:
            readers.append(_open(_plain_copy(part, stack), stack))
        except _DAMAGE as error:
            failure = f"{part.name}: {error}"
            skips[f"unreadable {part.name}"] += 1
    if not readers:
        raise AnyReaderError(failure)
    return sorted(readers, key=lambda reader: reader.start_time)


def _choose_topic(path: Path, connections: Sequence[Connection], topic: str | None) -> str:
    usable = [found for found in connections if found.msgtype in SCAN_TYPES]
    if not usable:
        topics = ", ".join(sorted({f"{found.topic} ({found.msgtype})" for found in connections})) or "no topics"
        raise UserError(f"{path}: has no LaserScan or PointCloud2 messages; it has {topics}")
    best = min(usable, key=lambda found: (not found.msgcount, SCAN_TYPES.index(found.msgtype))).msgtype
    chosen = {found.topic for found in usable if (found.topic == topic if topic else found.msgtype == best)}
    if len(chosen) != 1:
        topics = ", ".join(sorted({found.topic for found in usable}))
        raise UserError(f"{path}: choose one scanner's topic with --topic; it has: {topics}")
    return chosen.pop()


def _messages(path: Path, readers: Sequence[AnyReader], topic: str, frame: str) -> Iterator[FramedScan]:
    for reader in readers:
        chosen = [found for found in reader.connections if found.topic == topic and found.msgtype in SCAN_TYPES]
        for connection, nanoseconds, raw in reader.messages(chosen) if chosen else ():
            is_packed = reader.is2 and raw[:4] == _ZSTD_START  # only the metadata would have said so
            message = reader.deserialize(zstd.decompress(raw) if is_packed else raw, connection.msgtype)
            frame_id = message.header.frame_id  # type: ignore[attr-defined]
            if frame in ("", frame_id):
                yield FramedScan(frame_id, scan_of_message(path, message, nanoseconds / 1e9))


def read_bag(path: Path, skips: Skips, topic: str | None = None) -> Iterator[Scan]:
    """Scans timed in Unix seconds. `topic` is TOPIC or TOPIC:FRAME_ID, needed only if there are several scanners."""
    topic, _, frame = (topic or "").partition(":")
    try:
        with ExitStack() as stack:
            readers = _open_parts(path, skips, stack)
            topic = _choose_topic(path, [found for reader in readers for found in reader.connections], topic)
            yield from first_echo_scans(path, topic, _messages(path, readers, topic, frame))
    except _DAMAGE as error:
        raise UserError(f"{path}: cannot read this bag: {error}") from error
