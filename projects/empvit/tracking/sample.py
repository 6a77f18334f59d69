"""An evenly spaced sample of any number of scans, in bounded memory."""

from collections.abc import Iterable, Iterator

from empvit.scans.scan import Scan

_KEPT = 256


class Sample:
    def __init__(self) -> None:
        self.scans: dict[int, Scan] = {}
        """By their number in the source."""
        self.count, self._every = 0, 1

    def add(self, scan: Scan) -> None:
        if self.count % self._every == 0:
            self.scans[self.count] = scan
        self.count += 1
        if len(self.scans) > _KEPT:
            self._every *= 2
            self.scans = {index: kept for index, kept in self.scans.items() if index % self._every == 0}

    def taken_from(self, scans: Iterable[Scan]) -> Iterator[Scan]:
        for scan in scans:
            self.add(scan)
            yield scan
