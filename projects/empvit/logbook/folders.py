"""Tells a folder of logs from a folder of one boat's views, each of which may be a passing too."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from empvit.logbook.verdict import BOAT, Verdict

_VIEW_NAME = re.compile(r"(?!.*(log|day))\D*\d{1,2}", re.IGNORECASE)  # 1, view2, pass_03


def are_logs(files: Sequence[Path], passings_in: Callable[[Path], list[Verdict]]) -> bool:
    """Files that boats pass through are logs, unless they are numbered and could be one boat passing once in each."""
    is_numbered = all(_VIEW_NAME.fullmatch(path.stem) for path in files)
    labels: set[str] = set()
    for path in files:
        passings = passings_in(path)
        labels.update(passing.label for passing in passings)
        if len(passings) > 1 or len(labels) > 1 or BOAT in labels or (passings and not is_numbered):
            return True
    return False
