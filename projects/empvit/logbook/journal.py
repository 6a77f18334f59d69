"""What a stream's watch needs after a kill: how far it had come, and the scans of boats that have no row yet."""

import math
import struct
import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from empvit.scans.scan import BLIND, OFFLINE, Scan, bearings_of
from empvit.scans.stream_clock import Mark
from empvit.tracking.gaps import Gap
from mmship.files import replacing

_OPENING = b"mmship journal 1\n"
_FRAME = struct.Struct("<II")  # an entry's length and checksum
# The mark's four times, since when tracks are open, the open gap's start and end, its label, the scan's fault.
_HEAD = struct.Struct("<7dBB")
_FAULTS = (None, OFFLINE, BLIND)
_UNITS = np.array([[1 / 120], [0.01]])  # degrees and metres; the scanner's steps are whole units, its noise about one
_BUSY_EVERY, _IDLE_EVERY = 0.199, 1.0  # seconds between entries
_MOST_ENTRIES = 3000  # ten minutes, after which a boat that waits has become scenery


class Entry(NamedTuple):
    mark: Mark
    open_since: float | None
    gap: Gap | None
    scan: Scan


def _encode(entry: Entry) -> bytes:
    """Neighbouring echoes differ little, so a scan packs into about 1 kB. With no track open, none is needed."""
    gap, scan = entry.gap, entry.scan
    times = (*entry.mark, entry.open_since, *((gap.start, gap.end) if gap else (None, None)))
    faults = _FAULTS.index(gap.label if gap else None), _FAULTS.index(scan.fault)
    body = _HEAD.pack(*(math.nan if time is None else time for time in times), *faults)
    if entry.open_since is not None and not scan.fault:
        polar = np.rint(np.stack([bearings_of(scan.points), scan.ranges]) / _UNITS)
        body += zlib.compress(np.diff(polar, prepend=0).astype("<i4").tobytes())
    return _FRAME.pack(len(body), zlib.crc32(body)) + body


def _decode(body: bytes) -> Entry:
    *times, label, fault = _HEAD.unpack_from(body)
    time, date = times[:2]
    wall, calendar, open_since = (None if math.isnan(value) else value for value in times[2:5])
    echoes = zlib.decompress(body[_HEAD.size :]) if len(body) > _HEAD.size else b""
    bearings, ranges = np.frombuffer(echoes, "<i4").reshape(2, -1).cumsum(1) * _UNITS
    scan = replace(Scan.from_ranges(bearings, ranges, time=time), date=date, fault=_FAULTS[fault])
    gap = Gap(name, *times[5:]) if (name := _FAULTS[label]) else None
    return Entry(Mark(time, date, wall, calendar), open_since, gap, scan)


def _whole_frames(data: bytes) -> Iterator[bytes]:
    """Up to the first that is torn or damaged."""
    position = len(_OPENING) if data.startswith(_OPENING) else len(data)
    while position + _FRAME.size <= len(data):
        length, checksum = _FRAME.unpack_from(data, position)
        frame = data[position : position + _FRAME.size + length]
        if length < _HEAD.size or zlib.crc32(frame[_FRAME.size :]) != checksum:
            return
        yield frame
        position += len(frame)


class Journal:
    """Entries are appended, and the file is rewritten without the settled ones now and then."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._needed: deque[tuple[float, bytes]] = deque(maxlen=_MOST_ENTRIES)
        self._in_file = 0
        self._was_busy = False
        for frame in _whole_frames(path.read_bytes() if path.exists() else b""):
            self._keep(_decode(frame[_FRAME.size :]), frame)

    def entries(self) -> Iterator[Entry]:
        """From the first scan of the open tracks. If there are none, only the last entry."""
        return (_decode(frame[_FRAME.size :]) for _, frame in list(self._needed))

    def is_due(self, time: float, is_busy: bool) -> bool:
        if not self._needed or is_busy != self._was_busy:
            return True
        return time - self._needed[-1][0] >= (_BUSY_EVERY if is_busy else _IDLE_EVERY)

    def add(self, entry: Entry) -> None:
        """Call it only once the rows up to this scan are in the log."""
        self._keep(entry, frame := _encode(entry))
        if 0 < self._in_file < len(self._needed) + _MOST_ENTRIES:
            with self.path.open("ab") as file:
                file.write(frame)
            self._in_file += 1
        else:  # also the first time, which removes a torn end
            with replacing(self.path) as scratch:
                scratch.write_bytes(b"".join([_OPENING, *(frame for _, frame in self._needed)]))
            self._in_file = len(self._needed)

    def _keep(self, entry: Entry, frame: bytes) -> None:
        self._was_busy = entry.open_since is not None
        while self._needed and (entry.open_since is None or self._needed[0][0] < entry.open_since):
            self._needed.popleft()
        self._needed.append((entry.mark.time, frame))
