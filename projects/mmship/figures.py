"""What all plots share."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib import colormaps
from matplotlib.figure import Figure

from mmship.files import replacing

_MARKERS = "os^vDPX"


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=90)


def save_plot(
    series: Mapping[str, Sequence[Sequence[float]]], xlabel: str, ylabel: str, path: Path, log_x: bool = False
) -> None:
    """A line for each named pair of x and y lists, or a marker where they hold one value."""
    figure = Figure((9, 5), layout="constrained")
    axes = figure.subplots()
    for index, (name, (x, y)) in enumerate(series.items()):
        marker = _MARKERS[index % len(_MARKERS)] if len(x) == 1 else None
        colour = colormaps["tab20"]((2 * index + index // 10) % 20)
        axes.plot(x, y, color=colour, marker=marker, linestyle="" if marker else "-", label=name.replace("$", r"\$"))
    axes.set(xlabel=xlabel, ylabel=ylabel, xscale="log" if log_x else "linear")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize="small")
    save_figure(figure, path)
