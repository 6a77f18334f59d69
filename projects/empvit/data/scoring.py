"""Accuracy, per-class precision and recall, and the confusion matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Confusion:
    names: list[str]
    counts: np.ndarray
    """Rows are true classes and columns answers. `unknown` and `no_boat` count as wrong answers."""

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, str]], classes: Sequence[str]) -> Confusion:
        """From pairs of true label and answer."""
        truths, answers = zip(*pairs, strict=True)
        names = list(dict.fromkeys([*classes, *truths, *answers]))
        counts = np.zeros((len(names), len(names)), int)
        np.add.at(counts, ([*map(names.index, truths)], [*map(names.index, answers)]), 1)
        return cls(names, counts)

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    def per_class(self) -> dict[str, tuple[float, float]]:
        """Precision and recall of each class that the data has."""
        hits, answered, present = self.counts.diagonal(), self.counts.sum(0), self.counts.sum(1)
        return {
            name: (float(hits[index] / max(answered[index], 1)), float(hits[index] / present[index]))
            for index, name in enumerate(self.names)
            if present[index]
        }

    @property
    def macro_f1(self) -> float:
        return float(np.mean([2 * p * r / (p + r) if p + r else 0 for p, r in self.per_class().values()]))

    def table(self, title: str) -> str:
        width = max(map(len, ["Class", *self.names]))
        return "\n".join(
            [
                f"{title}: accuracy {self.accuracy:.2%} of {self.counts.sum()}, macro F1 {self.macro_f1:.2%}",
                f"{'Class':{width}}  Precision  Recall",
                *(f"{name:{width}}  {100 * p:9.1f}  {100 * r:6.1f}" for name, (p, r) in self.per_class().items()),
            ]
        )
