"""A clip: a few dozen scans of one passing boat. The live log, training and testing all take their views from it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from empvit.tracking.clusters import MIN_POINTS
from empvit.tracking.passings import Passing
from mmship.errors import UserError
from mmship.files import replacing

CLIP_SUFFIX = ".npz"
_MARK, _VERSION = "mmship_clip", 1
_SCANS = 32
_SHADOW = 0.3  # metres of hull without an echo, unless the beams lie further apart


def _metres_in_sight(outline: np.ndarray) -> float:
    """How much of the boat's length a scan shows."""
    steps = np.diff(np.sort(outline[:, 0]))
    return float(steps[steps < max(_SHADOW, 4 * np.median(steps))].sum()) if len(steps) else 0.0


def _best_scans(outlines: Sequence[np.ndarray], count: int) -> list[int]:
    """One scan from each of `count` stretches of the passing: the one that shadows cut least.

    Scans with too few echoes to show a shape are taken only if there are no others.
    """
    usable = [index for index, outline in enumerate(outlines) if len(outline) >= MIN_POINTS] or range(len(outlines))
    stretches = np.array_split(np.array(usable), min(count, len(usable)))
    # A boat that waits has thousands of scans, and a dozen from a stretch are enough to choose from.
    choices = (stretch[:: len(stretch) // 12 + 1].tolist() for stretch in stretches)
    return [max(choice, key=lambda index: _metres_in_sight(outlines[index])) for choice in choices]


def _padded(scans: Sequence[np.ndarray]) -> np.ndarray:
    """(scans, N, 2), filled up with points at the scanner, which readers take for no echo."""
    stack = np.zeros((len(scans), max(map(len, scans)), 2), np.float32)
    for row, points in zip(stack, scans, strict=True):
        row[: len(points)] = points
    return stack


def _as_saved(points: np.ndarray) -> np.ndarray:
    """Rounded as in the file, so that a passing and its clip get the very same answer."""
    return points.astype(np.float32).astype(float)


@dataclass(frozen=True)
class Clip:
    """Its fields are a `Passing`'s. The echoes are already cut out and in the site's frame, so no site applies."""

    times: np.ndarray
    echoes: Sequence[np.ndarray]
    outlines: Sequence[np.ndarray]
    closest: float
    length_m: float
    distance_m: float
    date: float | None

    @classmethod
    def of(cls, passing: Passing) -> Clip:
        kept = _best_scans(passing.outlines, _SCANS)
        return cls(
            times=passing.times[kept],
            echoes=[_as_saved(passing.echoes[index]) for index in kept],
            outlines=[_as_saved(passing.outlines[index]) for index in kept],
            closest=passing.closest,
            length_m=passing.length_m,
            distance_m=passing.distance_m,
            date=passing.date,
        )

    def views(self, count: int) -> list[np.ndarray]:
        """The echoes of up to `count` scans from all along the passing, the fullest first."""
        scans = (self.echoes[index] for index in _best_scans(self.outlines, count))
        return sorted((points for points in scans if len(points) >= MIN_POINTS), key=len, reverse=True)

    @property
    def beam_m(self) -> float:
        """As much of the beam as the better scans show, which is half of it or more.

        Each scan is measured alone, because the scans of a boat that turns do not lie exactly on each other.
        """
        widths = [np.ptp(np.quantile(outline[:, 1], [0.02, 0.98])) for outline in self.outlines]
        return float(np.quantile(widths, 0.8))

    def save(self, path: Path) -> None:
        """`points` and `time_s` are what `read_scans` reads."""
        with replacing(path) as scratch:
            np.savez_compressed(
                scratch,
                mmship_clip=_VERSION,
                points=_padded(self.echoes),
                time_s=self.times,
                outlines=_padded(self.outlines),
                closest=self.closest,
                length_m=self.length_m,
                abeam_m=self.distance_m,  # `distance_m` would be read as the echoes' ranges
                date=np.nan if self.date is None else self.date,
            )

    @classmethod
    def load(cls, path: Path) -> Clip:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                if arrays[_MARK] > _VERSION:
                    raise UserError(f"{path}: written by a newer mmship; upgrade to open it")
                points, outlines = arrays["points"].astype(float), arrays["outlines"].astype(float)
                is_echo, date = points.any(2), float(arrays["date"])
                return cls(
                    times=arrays["time_s"],
                    echoes=[scan[kept] for scan, kept in zip(points, is_echo, strict=True)],
                    outlines=[scan[kept] for scan, kept in zip(outlines, is_echo, strict=True)],
                    closest=float(arrays["closest"]),
                    length_m=float(arrays["length_m"]),
                    distance_m=float(arrays["abeam_m"]),
                    date=None if np.isnan(date) else date,
                )
        except (KeyError, IndexError, TypeError, ValueError, EOFError, BadZipFile, zlib.error) as error:
            raise UserError(f"{path}: not a readable clip") from error


def is_clip(path: Path) -> bool:
    """By its content, so that a clip may be renamed."""
    if path.suffix.lower() != CLIP_SUFFIX or path.name.startswith("."):
        return False
    try:
        with ZipFile(path) as archive:
            return f"{_MARK}.npy" in archive.namelist()
    except OSError, BadZipFile:
        return False
