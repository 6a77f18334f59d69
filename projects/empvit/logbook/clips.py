"""Saves each passing as a clip with a picture, for the user to sort into classes."""

import itertools
import math
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from empvit.data.clip import CLIP_SUFFIX, Clip
from empvit.logbook.clip_picture import save_clip_picture
from empvit.logbook.verdict import Verdict
from empvit.tracking.passings import Passing
from mmship.errors import UserError

# A second run over a log, perhaps with another site file, measures a passing within these.
_SAME_SECONDS, _SAME_METRES = 0.5, 0.5


def _plain(text: str) -> str:
    """Fit for a file's name on any system."""
    return re.sub(r"[^\w-]+", "-", text).strip("-")[:60]


def _stem(source: str, passing: Passing, later: float = 0.0) -> str:
    """`20270107T043141Z_left`, or `monday_000754s_left` if the source has no calendar."""
    if passing.date is None:
        time = f"{_plain(Path(source).stem)}_{math.floor(passing.closest + later):06d}s"
    else:
        time = f"{datetime.fromtimestamp(passing.date + later, UTC):%Y%m%dT%H%M%SZ}"
    return f"{time}_{_plain(passing.direction)}"


def _shows(path: Path, passing: Passing) -> bool:
    """Two boats may go the same way in one second, so the name alone does not tell."""
    with suppress(UserError):
        clip = Clip.load(path)
        if clip.date is None or passing.date is None:
            seconds = clip.closest - passing.closest
        else:
            seconds = clip.date - passing.date
        metres = max(abs(clip.distance_m - passing.distance_m), abs(clip.length_m - passing.length_m))
        return abs(seconds) <= _SAME_SECONDS and metres <= _SAME_METRES
    return False


def _save(verdict: Verdict, passing: Passing, folder: Path) -> None:
    # The user may have moved earlier clips into class folders.
    stems = tuple(_stem(verdict.source, passing, later) for later in (-_SAME_SECONDS, _SAME_SECONDS))
    earlier = [
        parent / name
        for parent, _, names in folder.walk()
        for name in names
        if name.startswith(stems) and name.endswith(CLIP_SUFFIX)
    ]
    if any(_shows(path, passing) for path in earlier):
        return
    first, taken = _stem(verdict.source, passing), {path.stem for path in earlier}
    numbered = itertools.chain([first], (f"{first}_{number}" for number in itertools.count(2)))
    stem = next(stem for stem in numbered if stem not in taken)
    # The picture comes first, so that a run that is killed in between saves both again.
    clip = Clip.of(passing)
    save_clip_picture(clip, _caption(stem, verdict.label, passing), folder / f"{stem}.png")
    clip.save(folder / f"{stem}{CLIP_SUFFIX}")


def _caption(stem: str, label: str, passing: Passing) -> str:
    speed = "" if passing.speed_ms is None else f", {passing.speed_ms:.1f} m/s"
    return f"{stem}\n{label}: {passing.length_m:.1f} m long{speed}, {passing.distance_m:.0f} m away"


def with_clips(verdicts: Iterable[Verdict], folder: Path) -> Iterator[Verdict]:
    """The same verdicts. A passing that has a clip anywhere in `folder` is not saved again."""
    folder.mkdir(parents=True, exist_ok=True)
    for verdict in verdicts:
        if verdict.passing:
            try:
                _save(verdict, verdict.passing, folder)
            except OSError as error:  # the log matters more than its clips
                print(f"mmship: {folder}: a clip was not saved: {error.strerror or error}", file=sys.stderr)
        yield verdict
