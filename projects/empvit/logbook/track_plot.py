"""Draws tracks over their site, seen from above with the scanner looking up."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from empvit.logbook.entries import Entry, clock_of, day_of
from empvit.tracking.sight import Sight
from mmship.figures import save_figure

_WATER = "#e3f0fa"
_LEAST_REACH = 40.0  # metres; a wider window is drawn only as far as its tracks need
_LONGEST_TITLE = 90  # characters


@dataclass(frozen=True)
class Trace:
    entry: Entry
    path: np.ndarray
    """(points, 2) metres in the site's frame."""


def _points_at(ranges: np.ndarray | float, degrees: np.ndarray) -> np.ndarray:
    return np.stack([ranges * np.cos(np.radians(degrees)), ranges * np.sin(np.radians(degrees))], -1)


def _draw_site(axes: Axes, sight: Sight, tracked: np.ndarray) -> None:
    site = sight.site
    (near, far), degrees = site.range_m, np.linspace(*site.angle_deg, 561)
    reach = min(far, max(_LEAST_REACH, 1.2 * np.hypot(*tracked.T).max()))
    grid = _points_at(np.linspace(near, reach, 200)[:, None], degrees)
    is_covered = sight.covers(grid.reshape(-1, 2)).reshape(grid.shape[:2])
    axes.contourf(grid[..., 1], grid[..., 0], is_covered, levels=[0.5, 1.5], colors=_WATER)
    axes.fill([], [], color=_WATER, label="in view")

    window = np.vstack([_points_at(near, degrees), _points_at(far, degrees[::-1])])
    axes.fill(window[:, 1], window[:, 0], fill=False, edgecolor="grey", linestyle="--", label="window")
    scenery = site.from_scanner(_points_at(sight.background, np.arange(360) + 0.5))
    axes.plot(scenery[:, 1], scenery[:, 0], ".", color="#1c2430", markersize=4, label="background")
    axes.plot(0, 0, "^", color="red", label="scanner")

    shown = np.vstack([grid[is_covered], tracked, np.zeros((1, 2))])
    low, high = shown.min(0) - 3, shown.max(0) + 3
    axes.set(xlim=(high[1], low[1]), ylim=(low[0], high[0]), aspect="equal")
    axes.set(xlabel="y, to the left (m)", ylabel="x, ahead (m)")


def _number_places(traces: Sequence[Trace]) -> list[np.ndarray]:
    """Boats share lanes, so each number goes where its track is farthest from the numbers before it."""
    places = [traces[0].path[len(traces[0].path) // 2]]
    for trace in traces[1:]:
        free = trace.path[3:-6]  # clear of the arrow
        places.append(free[cdist(free, places).min(1).argmax()])
    return places


def _draw_trace(axes: Axes, trace: Trace, index: int, number_place: np.ndarray) -> None:
    entry, path = trace.entry, trace.path[:, ::-1]
    colour = colormaps["tab10"](index % 10)
    when = clock_of(entry.time, entry.is_dated)
    label = f"{index + 1}  {when}  {entry.direction}, {entry.label}, {entry.length_m:.1f} m"
    axes.plot(*path.T, color=colour, label=label)
    arrow = {"arrowstyle": "-|>", "color": colour, "mutation_scale": 18, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", path[-1], path[-3], arrowprops=arrow)
    box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": colour}
    axes.text(
        number_place[1], number_place[0], str(index + 1), fontsize=8, ha="center", va="center", bbox=box, zorder=4
    )


def save_track_plot(traces: Sequence[Trace], sight: Sight, path: Path) -> None:
    """The traces are of one source."""
    figure = Figure((14, 7))
    axes = figure.add_axes((0.05, 0.08, 0.68, 0.83))  # constrained layout cuts the labels off axes of equal aspect
    traces = sorted(traces, key=lambda trace: trace.entry.time)
    _draw_site(axes, sight, np.vstack([trace.path for trace in traces]))
    for index, place in enumerate(_number_places(traces)):
        _draw_trace(axes, traces[index], index, place)
    first, last = traces[0].entry, traces[-1].entry
    source = first.source.encode(errors="replace").decode()  # a file's name need not be UTF-8
    if len(source) > _LONGEST_TITLE:
        source = f"...{source[-_LONGEST_TITLE:]}"
    if first.is_dated:
        times = " to ".join(dict.fromkeys([day_of(first.time), day_of(last.time)])) + ", times in UTC"
    else:
        times = "times from the start of the log"
    axes.set_title(f"{source}\n{times}", parse_math=False)
    for text in figure.legend(loc="upper left", bbox_to_anchor=(0.735, 0.98), fontsize="small").get_texts():
        text.set_parse_math(False)
    save_figure(figure, path)
    figure.clear()  # frees its arrays now; a figure is full of cycles
