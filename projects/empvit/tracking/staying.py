"""Finds a boat that stays for so much of a file that it was learned as scenery."""

from collections import deque
from collections.abc import Iterable, Iterator

from empvit.scans.scan import Scan
from empvit.tracking.clusters import cut_boats
from empvit.tracking.site import Site, nearest_by_direction

_END_SCANS = 3
_BOATS_SHARE = 0.6  # of the echoes that differ; scenery that comes into sight is many things


class Glimpses:
    """Keeps a file's first and last scans, and one from its middle, while its scans go by."""

    def __init__(self) -> None:
        self.first: list[Scan] = []
        self.last: deque[Scan] = deque(maxlen=_END_SCANS)
        self._at_doublings: deque[Scan] = deque(maxlen=2)  # the older lies a quarter to half of the way through

    def watch(self, scans: Iterable[Scan]) -> Iterator[Scan]:
        for count, scan in enumerate(scans, 1):
            if count <= _END_SCANS:
                self.first.append(scan)
            if count.bit_count() == 1:
                self._at_doublings.append(scan)
            self.last.append(scan)
            yield scan

    def site_without_boat(self, site: Site, gap: float) -> Site | None:
        """The site with the background of either end, if a boat is what the middle has and that end lacks."""
        for end in (self.first, self.last):
            learned = site.with_background(nearest_by_direction(scan.points) for scan in end)
            foreground = learned.foreground(self._at_doublings[0].points)
            if (boats := cut_boats(foreground, gap)) and len(boats[0]) > _BOATS_SHARE * len(foreground):
                return learned
        return None
