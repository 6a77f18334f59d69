"""Tests a finished model through the same code as `mmship classify`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from empvit.data.boats import files_below, read_boats, simulated_boats, site_of
from empvit.data.confusion_picture import save_confusion_picture
from empvit.data.scoring import Confusion
from empvit.data.ucr import find_ucr_file, read_ucr
from empvit.inferencer import BoatInferencer
from mmship.errors import UserError
from mmship.progress import track
from mmship.project import TestRequest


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
    all_round, single, clips = [], [], []
    for boat in track(boats, len(boats), "Testing"):
        clips += [(boat.label, verdict.label) for path in boat.clips for verdict in inferencer.classify(path)]
        if views := boat.read_views():
            all_round.append((boat.label, inferencer.views(boat.name, views, site).label))
        single += [(boat.label, inferencer.views(boat.name, [view], site).label) for view in views]
    prefix = "" if root else "simulated boats, "
    answers = {f"{prefix}all views": all_round, f"{prefix}single views": single, "clips": clips}
    return {title: pairs for title, pairs in answers.items() if pairs}


def evaluate_model(inferencer: BoatInferencer, root: Path | None) -> dict[str, Confusion]:
    answers = answers_on_test_part(inferencer, root)
    return {title: Confusion.of(pairs, inferencer.model_file.classes) for title, pairs in answers.items()}


def data_files(root: Path) -> Iterator[Path]:
    return files_below(root)


def format_scores(scores: dict[str, float]) -> str:
    return ""  # BoatMetric has printed its table


def test_model(request: TestRequest) -> tuple[dict[str, Any], str]:
    if request.whole_set:
        raise UserError("--all is for a detector given as a MODEL")
    model = Path(request.model)
    folder = request.show_dir or request.work_dir or (model if model.is_dir() else Path("work_dirs", model.stem))
    results = evaluate_model(BoatInferencer(request.model, None, request.device, request.runtime), request.root)
    save_confusion_picture(results, picture := folder / "confusion.png")
    tables = [confusion.table(title) for title, confusion in results.items()]
    scores = {title: {"accuracy": found.accuracy, "macro_f1": found.macro_f1} for title, found in results.items()}
    return scores, "\n\n".join(tables) + f"\nWrote {picture}"
