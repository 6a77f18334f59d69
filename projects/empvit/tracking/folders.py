"""Tells a folder of logs from a folder of one boat's views, each of which may be a passing too."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from empvit.tracking.passings import Passing

_VIEW_NAME = re.compile(r"(?!.*(log|day))\D*\d{1,2}", re.IGNORECASE)  # 1, view2, pass_03


def are_logs(files: Sequence[Path], passings_in: Callable[[Path], list[Passing]]) -> bool:
    """Files that boats pass through are logs, unless they are numbered and could be one boat passing once in each."""
    is_numbered = all(_VIEW_NAME.fullmatch(path.stem) for path in files)
    labels = set()
    for path in files:
        passings = passings_in(path)
        if not passings:
            continue
        if not is_numbered and any(passing.has_moved for passing in passings):
            return True
        main = max(passings, key=lambda passing: passing.votes.sum())
        # A piece of the hull may be followed by itself for a while, so only a passing at another time counts.
        if any(other.has_moved and (other.end < main.start or other.start > main.end) for other in passings):
            return True
        if main.has_moved:
            labels.add(int(main.votes.argmax()))
    return len(labels) > 1
