"""Seeded divisions that keep the classes' proportions."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence


def assign_splits(
    names: Sequence[str], labels: Sequence[str], val_fraction: float, test_fraction: float, seed: int
) -> list[str]:
    """`train`, `val` or `test` for each name. Every class keeps at least one for training."""
    by_class = defaultdict(list)
    for index in sorted(range(len(names)), key=lambda i: hashlib.sha256(f"{seed}/{names[i]}".encode()).digest()):
        by_class[labels[index]].append(index)
    splits = ["train"] * len(names)
    for members in by_class.values():
        held_out = [
            split
            for split, fraction in (("test", test_fraction), ("val", val_fraction))
            for _ in range(max(round(fraction * len(members)), fraction > 0))
        ]
        for index, split in zip(members[:-1], held_out, strict=False):
            splits[index] = split
    return splits
