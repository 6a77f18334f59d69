"""Tests a finished model through the same code as `mmship classify`."""

from pathlib import Path

from empvit.data.boats import read_boats, simulated_boats, site_of
from empvit.data.scoring import Confusion
from empvit.data.ucr import find_ucr_file, read_ucr
from empvit.inferencer import BoatInferencer
from mmship.errors import UserError
from mmship.progress import track


def answers_on_test_part(inferencer: BoatInferencer, root: Path | None) -> dict[str, list[tuple[str, str]]]:
    """Pairs of true label and answer, by title. The simulated model needs no `root`."""
    training = inferencer.model_file.training
    if root is None and training["data"] != "SimulatedBoatDataset":
        raise UserError("give the data set's folder with --data")
    if root is None:
        boats, site = simulated_boats("test", seed=training["split_seed"]), None
    elif inferencer.recipe.source == "series":
        path = find_ucr_file(root, "TEST")
        rows = zip(read_ucr(path), inferencer.classify(path), strict=True)
        return {path.name: [(row.label, verdict.label) for row, verdict in rows]}
    else:
        boats, site = read_boats(root, "test", training["split_seed"]), site_of(root)
    all_round, single = [], []
    for boat in track(boats, len(boats), "Testing"):
        views = boat.read_views()
        all_round.append((boat.label, inferencer.views(boat.name, views, site).label))
        single += [(boat.label, inferencer.views(boat.name, [view], site).label) for view in views]
    prefix = "" if root else "simulated boats, "
    return {f"{prefix}all views": all_round, f"{prefix}single views": single}


def evaluate_model(inferencer: BoatInferencer, root: Path | None) -> dict[str, Confusion]:
    answers = answers_on_test_part(inferencer, root)
    return {title: Confusion.of(pairs, inferencer.model_file.classes) for title, pairs in answers.items()}
