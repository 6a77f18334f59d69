"""Draws confusion matrices."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from empvit.data.scoring import Confusion
from mmship.figures import save_figure


def save_confusion_picture(results: dict[str, Confusion], path: Path) -> None:
    side = 3 + 0.3 * max(len(confusion.names) for confusion in results.values())
    figure = Figure((side * len(results) + 0.5, side), layout="constrained")
    for axes, (title, confusion) in zip(
        figure.subplots(1, len(results), squeeze=False)[0], results.items(), strict=True
    ):
        present = confusion.counts.any(1)
        counts, names = confusion.counts[present], np.array(confusion.names)
        axes.imshow(counts, cmap="Blues")
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", parse_math=False)
        axes.set_yticks(range(len(counts)), names[present], parse_math=False)
        axes.set_title(f"{title}: {confusion.accuracy:.1%}", parse_math=False)
        axes.set(xlabel="predicted", ylabel="true")
        for row, column in np.argwhere(counts):
            colour = "white" if counts[row, column] > counts.max() / 2 else "black"
            axes.text(column, row, counts[row, column], color=colour, ha="center", va="center")
    save_figure(figure, path)
