"""How the shared export procedure applies to classifiers."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from empvit.contours.recipe import Recipe
from empvit.data.boats import read_boats, simulated_boats, site_of
from empvit.data.ucr import find_ucr_file, read_ucr
from empvit.models.graph import build_graph
from empvit.tracking.boats import boat_in_view
from empvit.tracking.site import Site
from mmship.export.task import ExportTask
from mmship.model_file import ModelFile
from mmship.runtimes.network import Outputs

_CALIBRATION_SERIES = 256


def _training_series(recipe: Recipe, data: Path | None) -> Iterator[np.ndarray]:
    """In random order, since files are often sorted by class."""
    rng = np.random.default_rng(0)
    if data and recipe.source == "series":
        rows = read_ucr(find_ucr_file(data, "TRAIN"))
        yield from (rows[index].series for index in rng.permutation(len(rows)))
        return
    boats, site = (read_boats(data, "train"), site_of(data)) if data else (simulated_boats("val", 16), Site())
    for index in rng.permutation(len(boats)):
        takes = [boat_in_view(scans, site, recipe.gap) for scans in boats[index].read_views()]
        if profiles := [recipe.profile(boat[0]) for boat in takes if boat]:
            yield from (recipe.series(profiles), recipe.series(profiles[:1]))
        for clip in boats[index].read_clips():
            yield from (recipe.series([recipe.profile(points)]) for points in clip.views(2))


def _agreement(image: np.ndarray, expected: Outputs, given: Outputs, quantised: bool) -> tuple[int, int]:
    return int(np.abs(expected["output"] - given["output"]).max() < (0.2 if quantised else 0.002)), 1


def export_task(model_file: ModelFile, data: Path | None) -> ExportTask:
    recipe = Recipe(**model_file.input)
    return ExportTask(
        build_graph=build_graph,
        inputs=[recipe.image(series) for series in islice(_training_series(recipe, data), _CALIBRATION_SERIES)],
        inputs_name=str(data or "simulated boats"),
        # The SDK has no GASF: it takes the encoded image as an 8-bit picture.
        sdk_pipeline=[dict(type="Resize", scale=(recipe.size, recipe.size)), dict(type="PackInputs")],
        trace_arguments=dict(mode="predict"),
        agreement=_agreement,
    )
