"""SICK's two framings: CoLa A (text between 0x02 and 0x03) and CoLa B (binary, with length and checksum)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from empvit.scans.scan import Skips

MAX_TELEGRAM_BYTES = 262_144  # five echoes of 1,141 points with RSSI take under 50,000 as text
_BINARY_START = b"\x02\x02\x02\x02"
_START = re.compile(rb"\x02(?:(?P<binary>\x02\x02\x02....)s[A-Z][A-Z]|s[A-Z][A-Z] )", re.DOTALL)
_LONGEST_START = 11


class Telegram(NamedTuple):
    payload: bytes
    binary: bool


def checksum(payload: bytes) -> int:
    return int(np.bitwise_xor.reduce(np.frombuffer(payload, np.uint8)))


def frame(payload: bytes, binary: bool) -> bytes:
    if binary:
        return _BINARY_START + len(payload).to_bytes(4) + payload + bytes([checksum(payload)])
    return b"\x02" + payload + b"\x03"


class Unframer:
    """Finds telegrams in bytes that arrive in any pieces, and finds its place again after damage."""

    def __init__(self, skips: Skips) -> None:
        self.skips = skips
        self._unread = b""

    def feed(self, data: bytes) -> Iterator[Telegram]:
        """The telegrams that `data` completes. Empty `data` means that no more will follow."""
        buffer, position = self._unread + data, 0
        while start := _START.search(buffer, position):
            binary = start["binary"] is not None
            first = start.start() + (8 if binary else 1)
            if binary:
                end = first + int.from_bytes(buffer[first - 4 : first])
            else:
                found = buffer.find(b"\x03", first, first + MAX_TELEGRAM_BYTES + 1)
                end = len(buffer) if found < 0 else found
            payload = buffer[first:end] if end - first <= MAX_TELEGRAM_BYTES else None
            if payload is not None and end >= len(buffer) and data:
                self._unread = buffer[start.start() :]
                return
            position = start.end()
            if payload is None:
                self.skips["telegram over the length limit"] += 1
            elif end >= len(buffer) or (not binary and b"\x02" in payload):
                self.skips["truncated telegram"] += 1
            elif binary and checksum(payload) != buffer[end]:
                self.skips["wrong checksum"] += 1
            else:
                position = end + 1
                yield Telegram(payload, binary)
        self._unread = buffer[max(position, len(buffer) - _LONGEST_START) :] if data else b""
