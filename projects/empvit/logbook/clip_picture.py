"""Draws a clip, so that a person can tell what kind of boat it shows."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from empvit.data.clip import Clip
from mmship.figures import save_figure

_LEAST_SPAN = 8.0  # metres; small boats share one scale, so that their sizes compare at a glance


def save_clip_picture(clip: Clip, title: str, path: Path) -> None:
    """Above, all scans in the boat's frame. Below, the same scans as they crossed the site."""
    figure = Figure((6.4, 6))
    hull, site = figure.add_axes((0.1, 0.47, 0.86, 0.43)), figure.add_axes((0.1, 0.08, 0.86, 0.28))
    order = np.repeat(np.arange(len(clip.echoes)), [len(points) for points in clip.echoes])
    reach = max(_LEAST_SPAN, 1.15 * clip.length_m) / 2
    along, across = np.vstack(clip.outlines).T
    hull.scatter(along, across, s=3, c=order, linewidths=0)
    hull.set(xlim=(-reach, reach), ylim=(-0.47 * reach, 0.47 * reach), aspect="equal")
    hull.set_xlabel("metres, with the bow to the right")
    hull.set_title(title, parse_math=False)
    hull.grid(alpha=0.3)
    ahead, left = np.vstack(clip.echoes).T
    site.scatter(left, ahead, s=2, c=order, linewidths=0)
    site.plot(0, 0, "k^")
    site.set_aspect("equal", "datalim")
    site.invert_xaxis()
    site.set_xlabel("metres to the scanner's left; from purple (first scan) to yellow (last)")
    save_figure(figure, path)
