"""Decodes SICK's LMDscandata telegram."""

import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from empvit.scans.cola import Telegram, Unframer
from empvit.scans.scan import Scan, Skips

_OPENINGS = (b"sSN LMDscandata ", b"sRA LMDscandata ")
_STRAIGHT_AHEAD = 90.0
_FIRST_DISTANCE = 16  # smaller raw values are status codes
_CLOCK_PERIOD = 2**32  # microseconds
# Version, device, serial, status, two counters, two times, inputs, outputs, reserved, two frequencies.
_HEADER, _START_TIME = "HHIBBHHIIBBBBHII", 7

_HEX_DIGITS = np.full(256, -(2**20), np.int32)  # so that any other character makes its number negative
for _digit in "0123456789abcdefABCDEF":
    _HEX_DIGITS[ord(_digit)] = int(_digit, 16)


class Measurement(NamedTuple):
    clock: int
    """The scanner's own, in microseconds."""
    angles: np.ndarray
    ranges: np.ndarray
    rssi: np.ndarray | None


class _BinaryFields:
    def __init__(self, body: bytes) -> None:
        self.body, self.position = body, 0

    def _take(self, size: int) -> bytes:
        self.position += size
        if self.position > len(self.body):
            raise ValueError("too short")
        return self.body[self.position - size : self.position]

    def numbers(self, codes: str) -> tuple[int, ...]:
        return struct.unpack(f">{codes}", self._take(struct.calcsize(f">{codes}")))

    def name(self) -> bytes:
        return self._take(5)

    def array(self, count: int, width: int) -> np.ndarray:
        return np.frombuffer(self._take(count * width), f">u{width}")


class _TextFields:
    def __init__(self, body: bytes) -> None:
        self.body, self.position = body, 0
        self.characters = np.frombuffer(body, np.uint8)
        self.blanks = np.concatenate([[-1], np.flatnonzero(self.characters == ord(" ")), [len(body)]])

    def _take(self, count: int) -> np.ndarray:
        """The blanks around the next `count` tokens."""
        self.position += count
        if self.position >= len(self.blanks):
            raise ValueError("too short")
        return self.blanks[self.position - count : self.position + 1]

    def _text(self, count: int) -> bytes:
        blanks = self._take(count)
        return self.body[blanks[0] + 1 : blanks[-1]]

    def numbers(self, codes: str) -> tuple[int, ...]:
        numbers = tuple(int(token, 16) for token in self._text(len(codes)).split(b" "))
        if not all(0 <= number < 2**32 for number in numbers):
            raise ValueError("out of range")
        return numbers

    def name(self) -> bytes:
        return self._text(1)

    def array(self, count: int, width: int) -> np.ndarray:
        """All tokens at once, a digit place at a time: `int` on each would take five times as long."""
        blanks = self._take(count)
        ends, lengths = blanks[1:], np.diff(blanks) - 1
        values = np.zeros(count, np.int64)
        for place in range(2 * width):
            digits = _HEX_DIGITS.take(self.characters.take(ends - (place + 1)))
            values += digits * (lengths > place) * np.int64(16**place)
        if count and (values.min() < 0 or lengths.min() < 1 or lengths.max() > 2 * width):
            raise ValueError("not hexadecimal")
        return values


@lru_cache(maxsize=64)
def _angles(start: int, step: int, count: int) -> np.ndarray:
    exact = Fraction(step, 10_000).limit_denominator(48)  # 1667 stands for 1/6 degree
    degrees = float(exact) if abs(exact * 10_000 - step) < 1 else step / 10_000
    signed_start = start - 2**32 * (start >= 2**31)
    return signed_start / 10_000 + degrees * np.arange(count)


def decode_scan(telegram: Telegram) -> Measurement:
    """Raises ValueError if it is malformed."""
    fields = (_BinaryFields if telegram.binary else _TextFields)(telegram.payload[len(_OPENINGS[0]) :])
    clock = fields.numbers(_HEADER)[_START_TIME]
    for _encoder in range(*fields.numbers("H")):
        fields.numbers("IH")
    angles = ranges = rssi = None
    for width in (2, 1):
        for _channel in range(*fields.numbers("H")):
            name = fields.name()
            scale_bits, offset_bits, start, step, count = fields.numbers("IIIHH")
            scale, offset = struct.unpack(">ff", struct.pack(">II", scale_bits, offset_bits))
            values = fields.array(count, width)
            if name == b"DIST1" and 0 < scale < 1e6:
                angles = _angles(start, step, count)
                ranges = np.where(values < _FIRST_DISTANCE, 0, (values * scale + offset) / 1000)
            elif name == b"RSSI1":
                rssi = values.astype(np.int64)
    if angles is None or ranges is None or (rssi is not None and len(rssi) != len(ranges)):
        raise ValueError("no usable DIST1 channel")
    return Measurement(clock, angles, ranges, rssi)


def decode_telegrams(telegrams: Iterable[Telegram], skips: Skips) -> Iterator[Measurement]:
    for telegram in telegrams:
        if telegram.payload.startswith(_OPENINGS):
            try:
                yield decode_scan(telegram)
            except ValueError:
                skips["malformed scan telegram"] += 1


def timed_scans(measurements: Iterable[Measurement]) -> Iterator[Scan]:
    """Timed in seconds from the first."""
    elapsed, last_clock = 0, None
    for clock, angles, ranges, rssi in measurements:
        tick = (clock - (clock if last_clock is None else last_clock)) % _CLOCK_PERIOD
        elapsed += tick if tick < _CLOCK_PERIOD // 2 else 0  # backwards: the scanner was restarted
        last_clock = clock
        yield Scan.from_ranges(angles, ranges, rssi, elapsed / 1e6, _STRAIGHT_AHEAD)


def decode_stream(chunks: Iterable[bytes], skips: Skips) -> Iterator[Scan]:
    """The scans in a byte stream, timed in seconds from the first. An empty chunk marks a break in it."""
    unframer = Unframer(skips)
    return timed_scans(decode_telegrams((telegram for chunk in chunks for telegram in unframer.feed(chunk)), skips))
