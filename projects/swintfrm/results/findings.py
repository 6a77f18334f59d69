"""Everything found in one input."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mmship.files import replacing
from swintfrm.results.detections import Detections

PIXEL_COLUMNS = ("image", "x1", "y1", "x2", "y2", "score", "label")
LONGEST_SHIP = 500  # metres: the longest hull ever built, Prelude's, has 488


class Location(NamedTuple):
    lon: float
    lat: float
    length_m: float
    width_m: float
    heading_deg: float
    time: str | None

    @property
    def is_possible(self) -> bool:
        return self.length_m <= LONGEST_SHIP


@dataclass
class Findings:
    source: str
    found: Detections
    width: int
    height: int
    note: str = ""
    """How a scene was scaled and searched."""
    locations: list[Location] | None = None
    """One for each ship, if the input is georeferenced."""
    picture: np.ndarray | None = None
    """The input in 8 bits, grey or BGR; of a scene, a reduced copy."""
    chips: list[np.ndarray] = field(default_factory=list)
    """A scene's pixels around each ship."""

    def rows(self, classes: Sequence[str]) -> Iterator[dict[str, Any]]:
        for index, (box, score, label) in enumerate(zip(*(values.tolist() for values in self.found), strict=True)):
            cells = (self.source, *(round(edge, 2) for edge in box), round(score, 5), classes[label])
            yield dict(zip(PIXEL_COLUMNS, cells, strict=True)) | (
                self.locations[index]._asdict() if self.locations else {}
            )

    def save(self, path: Path) -> None:
        facts = json.dumps([self.width, self.height, self.note, self.locations])
        pictures = [] if self.picture is None else [self.picture, *self.chips]
        with replacing(path) as scratch:
            np.savez(scratch, facts, *self.found, *pictures)

    @classmethod
    def load(cls, path: Path, source: str) -> Findings:
        with np.load(path) as arrays:
            facts, boxes, scores, labels, *pictures = arrays.values()
        width, height, note, locations = json.loads(str(facts))
        located = None if locations is None else [Location(*values) for values in locations]
        found = Detections(boxes, scores, labels)
        return cls(source, found, width, height, note, located, pictures[0] if pictures else None, pictures[1:])
