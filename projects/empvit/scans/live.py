"""Reads a SICK scanner over TCP. It only subscribes to scans, and changes no setting."""

import contextlib
import math
import socket
import sys
import time
from collections.abc import Callable, Iterator
from typing import IO
from urllib.parse import urlsplit

from empvit.scans.cola import Unframer, frame
from empvit.scans.lmd_scandata import Measurement, decode_telegrams
from empvit.scans.scan import Scan, Skips
from empvit.scans.stream_clock import Mark, StreamClock
from mmship.errors import UserError

_SILENCE_SECONDS = 2.0
_RETRY_SECONDS = 0.25
_OFFLINE_EVERY = 1.0  # seconds between the empty scans of an outage


def _subscription(on: bool, binary: bool) -> bytes:
    return frame(b"sEN LMDscandata " + (bytes([on]) if binary else b"%d" % on), binary)


class LiveScanner:
    """Yields scans timed in Unix seconds, reconnecting whenever the connection drops or falls silent.

    It ends after `seconds` or once `stop` is true. It fails once no scan has come for `patience` seconds.
    """

    def __init__(
        self,
        url: str,
        skips: Skips,
        seconds: float | None = None,
        record: IO[bytes] | None = None,
        patience: float = 30.0,
        stop: Callable[[], bool] | None = None,
    ) -> None:
        try:
            parts = urlsplit(url)
            self.address = (parts.hostname, parts.port or 2112)
        except ValueError as error:
            raise UserError(f"{url}: expected tcp://HOST:PORT") from error
        if not parts.hostname:
            raise UserError(f"{url}: expected tcp://HOST:PORT")
        self.url, self.skips, self.record, self.patience = url, skips, record, patience
        self.seconds, self.stop = seconds or math.inf, stop or (lambda: False)
        self.count = 0
        """The scans that have arrived."""
        self._binary = self.address[1] != 2111
        self._connections = 0

    def __iter__(self) -> Iterator[Scan]:
        clock = StreamClock()
        for measurement in filter(None, self._measurements()):
            mark = clock.with_scan(measurement.reading)
            yield measurement.scan(mark.time, mark.date)

    def _measurements(self) -> Iterator[Measurement | None]:
        """None comes a few times a second while nothing else does."""
        self._last_scan = time.monotonic()
        self._deadline = self._last_scan + self.seconds
        unframer = Unframer(self.skips)
        # Ctrl-C ends the stream as `seconds` would, so that what was read is still used.
        with contextlib.suppress(KeyboardInterrupt):
            for chunk in self._chunks():
                before = self.count
                for measurement in decode_telegrams(() if chunk is None else unframer.feed(chunk), self.skips):
                    self.count += 1
                    yield measurement
                    self._last_scan = time.monotonic()  # only now, so that a slow caller is not taken for silence
                if self.count == before:
                    yield None

    def _is_over(self) -> bool:
        return self.stop() or time.monotonic() >= self._deadline

    def _chunks(self) -> Iterator[bytes | None]:
        """An empty chunk ends each connection."""
        while not self._is_over():
            if time.monotonic() - self._last_scan > self.patience:
                raise UserError(f"{self.url}: no scan has arrived for {self.patience:g} seconds")
            before = self.count
            for chunk in self._one_connection():
                if self.record and chunk:
                    self.record.write(chunk)
                    self.record.flush()
                yield chunk
            if self._is_over():
                return
            yield b""
            if self.count > before:
                self.skips["dropped connection"] += 1
                print(f"mmship: {self.url}: connection lost; reconnecting", file=sys.stderr)
            time.sleep(_RETRY_SECONDS)

    def _cannot_connect(self, error: OSError) -> None:
        if not self._connections:
            raise UserError(f"{self.url}: cannot connect: {error}") from error

    def _one_connection(self) -> Iterator[bytes | None]:
        try:
            connection = socket.create_connection(self.address, _SILENCE_SECONDS)
        except OSError as error:
            self._cannot_connect(error)
            return
        self._connections += 1
        opened, before = time.monotonic(), self.count
        with connection, contextlib.suppress(OSError):
            connection.sendall(_subscription(True, self._binary))
            connection.settimeout(_RETRY_SECONDS)
            while not self._is_over() and time.monotonic() - max(opened, self._last_scan) < _SILENCE_SECONDS:
                try:
                    chunk = connection.recv(65536)
                except TimeoutError:
                    chunk = None
                if chunk == b"":
                    break
                yield chunk
            else:
                connection.sendall(_subscription(False, self._binary))
        if self.count == before:  # port 2112 speaks either dialect, and ignores the other
            self._binary = not self._binary


class UnattendedScanner(LiveScanner):
    """Never gives up. While the scanner is down, it yields an empty `scanner_offline` scan about once a second.

    Its times carry on from `resume`. Scans that a new connection sends again are left out.
    """

    def __init__(
        self,
        url: str,
        skips: Skips,
        seconds: float | None = None,
        record: IO[bytes] | None = None,
        stop: Callable[[], bool] | None = None,
        resume: Mark | None = None,
    ) -> None:
        super().__init__(url, skips, seconds, record, math.inf, stop)
        self.clock = StreamClock(resume)
        self.reads_again = False
        """Whether the first connection's scans are used even if they are from before `resume`."""
        self._is_resumed, self._has_complained = resume is not None, False

    def __iter__(self) -> Iterator[Scan]:
        connection, is_down, next_empty = 0, False, 0.0
        for measurement in self._measurements():
            if measurement is None:
                now = time.monotonic()
                if now - self._last_scan >= _SILENCE_SECONDS and now >= next_empty:
                    self._complain("sends no scans")
                    yield from self._missing(is_first=not is_down)
                    is_down, next_empty = True, now + _OFFLINE_EVERY
                continue
            is_new = connection != self._connections
            if is_new and (connection or not self.reads_again) and self.clock.was_sent_before(measurement.reading):
                continue
            last, mark = self.clock.mark, self.clock.with_scan(measurement.reading)
            if is_new and (connection or self._is_resumed) and mark.time - last.time > _RETRY_SECONDS:
                yield self._offline(last)  # however short the break was, it is known to be one
            connection, is_down = self._connections, False
            yield measurement.scan(mark.time, mark.date)
        if is_down or not self.count:
            yield from self._missing(is_first=not is_down)

    def _missing(self, is_first: bool) -> Iterator[Scan]:
        if is_first:  # the outage began before it was noticed
            yield self._offline(self.clock.mark)
        yield self._offline(self.clock.without_scan())

    @staticmethod
    def _offline(mark: Mark) -> Scan:
        return Scan.offline(mark.time, mark.date)

    def _cannot_connect(self, error: OSError) -> None:
        self._complain(f"cannot connect: {error}")

    def _complain(self, cause: str) -> None:
        """Only at the start. Later, each lost connection has its own message."""
        if not (self.count or self._has_complained):
            self._has_complained = True
            print(f"mmship: {self.url}: {cause}; trying again until it answers", file=sys.stderr)
