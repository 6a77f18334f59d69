"""Decodes SICK's LMDscandata telegram."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from empvit.scans.clock import Clock, Reading, as_date
from empvit.scans.cola import Telegram, Unframer
from empvit.scans.scan import BLIND, Scan, Skips

_OPENINGS = (b"sSN LMDscandata ", b"sRA LMDscandata ")
_STRAIGHT_AHEAD = 90.0
_FIRST_DISTANCE = 16  # smaller raw values are status codes
# Version, device, serial, status, two counters, two times, inputs, outputs, reserved, two frequencies.
_HEADER, _STATUS, _SCAN_NUMBER, _START_TIME, _FREQUENCY = "HHIBBHHIIBBBBHII", 4, 6, 7, 14
_CONTAMINATION_ERROR = 4  # a bit of the second status byte; 2 is only a warning
_TIME_BLOCK = "HHBBBBBI"  # 1 if it is there, then year, month, day, hour, minute, second and microsecond
_EVENT_BLOCKS = ("H", "HIIII")  # 0, or 1 and the event's type, encoder position, time and angle

_HEX_DIGITS = np.full(256, -(2**20), np.int32)  # so that any other character makes its number negative
for _digit in "0123456789abcdefABCDEF":
    _HEX_DIGITS[ord(_digit)] = int(_digit, 16)


class Measurement(NamedTuple):
    reading: Reading
    angles: np.ndarray
    ranges: np.ndarray
    rssi: np.ndarray | None
    is_blind: bool

    def scan(self, time: float, date: float | None) -> Scan:
        scan = Scan.from_ranges(self.angles, self.ranges, self.rssi, time, _STRAIGHT_AHEAD)
        return replace(scan, date=date, fault=BLIND if self.is_blind else None)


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

    def skip_to_last(self, codes: str) -> None:
        self.position = max(len(self.body) - struct.calcsize(f">{codes}"), 0)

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

    def skip_to_last(self, codes: str) -> None:
        self.position = max(len(self.blanks) - 1 - len(codes), 0)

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


def _time_block(fields: _BinaryFields | _TextFields) -> float | None:
    if fields.numbers("H") != (1,):
        return None
    year, month, day, hour, minute, second, microsecond = fields.numbers(_TIME_BLOCK[1:])
    # The scanner's calendar has no zone.
    return datetime(year, month, day, hour, minute, second, microsecond, UTC).timestamp()


def _calendar(fields: _BinaryFields | _TextFields) -> float | None:
    """Reads on from the last channel. A scan whose time block is missing or damaged is still good."""
    try:
        if fields.numbers("HHH") == (0, 0, 0):  # no position, name or comment
            return _time_block(fields)
    except ValueError, OverflowError:
        return None
    # Those three blocks differ between models, so count back from the end.
    for event in _EVENT_BLOCKS:
        fields.skip_to_last(_TIME_BLOCK + event)
        with suppress(ValueError, OverflowError):
            if (calendar := _time_block(fields)) is not None and calendar >= 0:
                return calendar
    return None


def decode_scan(telegram: Telegram) -> Measurement:
    """Raises ValueError if it is malformed."""
    fields = (_BinaryFields if telegram.binary else _TextFields)(telegram.payload[len(_OPENINGS[0]) :])
    header = fields.numbers(_HEADER)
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
    reading = Reading(header[_START_TIME], header[_SCAN_NUMBER], header[_FREQUENCY] / 100, _calendar(fields))
    return Measurement(reading, angles, ranges, rssi, bool(header[_STATUS] & _CONTAMINATION_ERROR))


def decode_telegrams(telegrams: Iterable[Telegram], skips: Skips) -> Iterator[Measurement]:
    for telegram in telegrams:
        if telegram.payload.startswith(_OPENINGS):
            try:
                yield decode_scan(telegram)
            except ValueError:
                skips["malformed scan telegram"] += 1


def timed_scans(measurements: Iterable[Measurement]) -> Iterator[Scan]:
    """Timed in seconds from the first, and dated by the scanner's calendar or else by their arrival."""
    clock, microseconds = Clock(), 0
    for measurement in measurements:
        reading = measurement.reading
        microseconds += round(clock.step(reading) * 1e6)
        yield measurement.scan(microseconds / 1e6, as_date(reading.calendar) or as_date(reading.arrival))


def decode_stream(chunks: Iterable[bytes], skips: Skips) -> Iterator[Scan]:
    """The scans in a byte stream, timed in seconds from the first. An empty chunk marks a break in it."""
    unframer = Unframer(skips)
    return timed_scans(decode_telegrams((telegram for chunk in chunks for telegram in unframer.feed(chunk)), skips))
