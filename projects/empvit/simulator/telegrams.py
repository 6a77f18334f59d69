"""Simulated scans as an LMS511 would send them: LMDscandata telegrams in CoLa B."""

import struct
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from empvit.scans.cola import frame
from empvit.scans.scan import Scan, bearings_of

_CLOCK_PERIOD = 2**32  # microseconds
_FIRST_BEARING, _FIRST_ANGLE = -95, -5  # the scanner's 90 degrees is straight ahead
_LONGEST = 2**16 - 1  # raw distance


def telegram_of(scan: Scan, clock_us: int, date: float | None = None, status: int = 0, step: float = 1 / 6) -> bytes:
    """One framed telegram. Each echo goes to the nearest beam of a 190-degree sweep at `step` degrees.

    The clock wraps as the scanner's does. `date`, in Unix seconds, fills the time block in UTC. `status` is the two
    status bytes as one number, so a small one is the second byte.
    """
    count = round(190 / step) + 1
    beam = np.rint((bearings_of(scan.points) - _FIRST_BEARING) / step).astype(int)
    # Millimetres end at 65 m, so the scanner counts in twos to reach farther.
    scale = 2 if len(scan.ranges) and scan.ranges.max() * 1000 > _LONGEST else 1
    raw = np.rint(scan.ranges * 1000 / scale)
    sent = (beam >= 0) & (beam < count) & (raw <= _LONGEST)
    distances, rssi = np.zeros(count, ">u2"), np.zeros(count, "u1")
    distances[beam[sent]] = raw[sent]
    rssi[beam[sent]] = 200 if scan.rssi is None else scan.rssi[sent].clip(0, 255)
    parts = [
        b"sSN LMDscandata ",
        _header(clock_us % _CLOCK_PERIOD, status),
        _one_channel(b"DIST1", scale, step, distances),
        _one_channel(b"RSSI1", 1, step, rssi),
        bytes(6),  # no position, name or comment
        _time_block(date),
        bytes(2),  # no event
    ]
    return frame(b"".join(parts), binary=True)


def _header(clock: int, status: int) -> bytes:
    """The counters stay 0, and the frequencies are those of 25 Hz whatever the rate: only the clock times a scan."""
    device = struct.pack(">HHIH", 1, 1, 0, status)  # version, device number, serial number
    timing = struct.pack(">HHII", 0, 0, clock, clock)  # two counters, start and transmission
    return device + timing + bytes(6) + struct.pack(">IIH", 2500, 540, 0)  # no inputs, outputs or encoders


def _one_channel(name: bytes, scale: int, step: float, values: np.ndarray) -> bytes:
    angles = struct.pack(">iH", _FIRST_ANGLE * 10_000, round(step * 10_000))
    return struct.pack(">H5sff", 1, name, scale, 0) + angles + struct.pack(">H", len(values)) + values.tobytes()


def _time_block(date: float | None) -> bytes:
    if date is None:
        return bytes(2)
    moment = datetime.fromtimestamp(date, UTC)
    return struct.pack(">HH5BI", 1, *moment.timetuple()[:6], moment.microsecond)


def write_log(
    path: Path, scans: Iterable[Scan], date: float | None = None, clock_us: int = 0, step: float = 1 / 6
) -> None:
    """`date` and `clock_us` are those of the scans' time 0."""
    with Path(path).open("wb") as log:
        for scan in scans:
            if scan.time is None:
                raise ValueError("A scan needs a time to be written to a log.")
            now = None if date is None else date + scan.time
            log.write(telegram_of(scan, clock_us + round(scan.time * 1e6), now, step=step))
