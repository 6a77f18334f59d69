"""Progress bars, on standard error and only for a person watching."""

import sys
from collections.abc import Iterable


def track[Item](items: Iterable[Item], total: int, description: str) -> Iterable[Item]:
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, description, total, leave=False)
