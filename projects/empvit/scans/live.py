"""Reads a SICK scanner over TCP. It only subscribes to scans, and changes no setting."""

import contextlib
import math
import socket
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import IO
from urllib.parse import urlsplit

from empvit.scans.cola import frame
from empvit.scans.lmd_scandata import decode_stream
from empvit.scans.scan import Scan, Skips
from mmship.errors import UserError

_SILENCE_SECONDS = 2.0
_RETRY_SECONDS = 0.25


def _subscription(on: bool, binary: bool) -> bytes:
    return frame(b"sEN LMDscandata " + (bytes([on]) if binary else b"%d" % on), binary)


class LiveScanner:
    """Yields scans timed in Unix seconds, reconnecting whenever the connection drops or falls silent.

    It ends after `seconds`, or fails once no scan has come for `patience` seconds.
    """

    def __init__(
        self,
        url: str,
        skips: Skips,
        seconds: float | None = None,
        record: IO[bytes] | None = None,
        patience: float = 30.0,
    ) -> None:
        try:
            parts = urlsplit(url)
            self.address = (parts.hostname, parts.port or 2112)
        except ValueError as error:
            raise UserError(f"{url}: expected tcp://HOST:PORT") from error
        if not parts.hostname:
            raise UserError(f"{url}: expected tcp://HOST:PORT")
        self.url, self.skips, self.record, self.patience = url, skips, record, patience
        self.seconds = seconds or math.inf
        self._binary = self.address[1] != 2111

    def __iter__(self) -> Iterator[Scan]:
        self._last_scan = time.monotonic()
        self._deadline = self._last_scan + self.seconds
        self._connections = 0
        seen, epoch = 0, 0.0
        for scan in decode_stream(self._until_interrupted(), self.skips):
            self._last_scan = time.monotonic()
            if seen != self._connections:  # the scanner's clock is steadier, but may have restarted
                seen, epoch = self._connections, time.time() - (scan.time or 0)
            yield replace(scan, time=epoch + (scan.time or 0))

    def _until_interrupted(self) -> Iterator[bytes]:
        """Ctrl-C ends the stream as `seconds` would, so that what was read is still used."""
        with contextlib.suppress(KeyboardInterrupt):
            yield from self._chunks()

    def _chunks(self) -> Iterator[bytes]:
        while time.monotonic() < self._deadline:
            opened = time.monotonic()
            if opened - self._last_scan > self.patience:
                raise UserError(f"{self.url}: no scan has arrived for {self.patience:g} seconds")
            for chunk in self._one_connection():
                if self.record:
                    self.record.write(chunk)
                    self.record.flush()
                yield chunk
            if time.monotonic() >= self._deadline:
                return
            yield b""
            if self._last_scan < opened:  # port 2112 speaks either dialect, and ignores the other
                self._binary = not self._binary
            else:
                self.skips["dropped connection"] += 1
                print(f"mmship: {self.url}: connection lost; reconnecting", file=sys.stderr)
            time.sleep(_RETRY_SECONDS)

    def _one_connection(self) -> Iterator[bytes]:
        try:
            connection = socket.create_connection(self.address, _SILENCE_SECONDS)
        except OSError as error:
            if not self._connections:
                raise UserError(f"{self.url}: cannot connect: {error}") from error
            return
        self._connections += 1
        opened = time.monotonic()
        with connection, contextlib.suppress(OSError):
            connection.sendall(_subscription(True, self._binary))
            while (left := min(self._deadline, max(opened, self._last_scan) + _SILENCE_SECONDS) - time.monotonic()) > 0:
                connection.settimeout(left)
                if not (chunk := connection.recv(65536)):
                    return
                yield chunk
            connection.sendall(_subscription(False, self._binary))
