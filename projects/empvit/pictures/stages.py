"""Pictures of scans, and of every stage from a scan to the network's input."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from empvit.contours.clean import drop_isolated_points
from empvit.contours.colour import pseudo_colour
from empvit.contours.fit import along_chord, fit_polynomials, split_segments
from empvit.contours.gasf import gasf
from empvit.contours.recipe import Recipe
from empvit.scans.scan import Scan
from mmship.figures import save_figure


def _from_above(axes: Axes, title: str, *layers: tuple[np.ndarray, str]) -> None:
    for points, colour in layers:
        axes.scatter(points[:, 1], points[:, 0], s=5, color=colour)
    axes.set(title=title, xlabel="y, to the left (m)", ylabel="x, ahead (m)")
    axes.set_aspect("equal", "datalim")
    axes.invert_xaxis()


def save_scan_picture(scan: Scan, boat: np.ndarray | None, title: str, path: Path) -> None:
    """The scan from above; with a `boat` cut from it, every later stage too."""
    figure = Figure((13, 7.5) if boat is not None else (7, 6), layout="constrained")
    figure.suptitle(title, parse_math=False)
    panels = figure.subplots(2, 3).ravel() if boat is not None else [figure.subplots()]
    _from_above(panels[0], "Scan (scanner in red)", (scan.points, "tab:blue"), (np.zeros((1, 2)), "red"))
    if boat is not None:
        recipe = Recipe(scaling="unit")  # as in the paper
        cleaned = drop_isolated_points(boat, recipe.isolation)
        _from_above(panels[1], "Boat cut out (isolated points in orange)", (boat, "tab:orange"), (cleaned, "tab:blue"))
        segments = split_segments(along_chord(cleaned), recipe.degree, recipe.tolerance)
        for segment, polynomial in zip(segments, fit_polynomials(segments, recipe.degree), strict=True):
            panels[2].scatter(segment[:, 0], segment[:, 1], s=5, alpha=0.4)
            panels[2].plot(*polynomial.linspace())
        panels[2].set(title="Segments and their polynomials", xlabel="along the chord (m)", ylabel="height (m)")
        series = recipe.series([recipe.profile(boat)])
        panels[3].plot(series)
        panels[3].set(title="Stitched series", xlabel="sample", ylabel="m")
        field = gasf(series, recipe.size, recipe.scaling)
        figure.colorbar(panels[4].imshow(field, cmap="gray"))
        panels[4].set_title("GASF")
        panels[5].imshow((pseudo_colour(field).transpose(1, 2, 0) + 1) / 2)
        panels[5].set_title(f"Pseudo-colour, 3 x {recipe.size} x {recipe.size}")
    save_figure(figure, path)
