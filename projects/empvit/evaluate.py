"""Tests a finished model through the same code as `mmship classify`."""

from pathlib import Path

from empvit.data.boats import Boat, read_boats, simulated_boats, site_of
from empvit.data.scoring import Confusion
from empvit.data.ucr import find_ucr_file, read_ucr
from empvit.inferencer import BoatInferencer
from mmship.errors import UserError
from mmship.progress import track


def _test_boats(inferencer: BoatInferencer, root: Path | None) -> list[Boat]:
    seed = inferencer.model_file.training.get("split_seed", 0)
    if root is None:
        return simulated_boats("test", seed=seed)
    inferencer.site = site_of(root)
    return read_boats(root, "test", seed)


def evaluate_model(inferencer: BoatInferencer, root: Path | None) -> dict[str, Confusion]:
    """Results on a set's test part by title; with no `root`, on simulated boats."""
    classes = inferencer.model_file.classes
    if inferencer.recipe.source == "series":
        if root is None:
            raise UserError("give the UCR set's folder with --data")
        path = find_ucr_file(root, "TEST")
        labels = [verdict.label for verdict in inferencer.classify(path)]
        return {path.name: Confusion.of([row.label for row in read_ucr(path)], labels, classes)}
    all_round, single = [], []
    boats = _test_boats(inferencer, root)
    for boat in track(boats, len(boats), "Testing"):
        views = boat.read_views()
        all_round.append((boat.label, inferencer.views(boat.name, views).label))
        single += [(boat.label, inferencer.views(boat.name, [view]).label) for view in views]
    prefix = "" if root else "simulated boats, "
    return {
        f"{prefix}{title}": Confusion.of(
            [truth for truth, _ in pairs], [given for _, given in pairs], classes
        )
        for title, pairs in (("all views joined", all_round), ("single views", single))
    }
