"""The shipped model on simulated boats beside a nearest neighbour; and trained models on the UCR sets."""

from pathlib import Path
from typing import Any

import numpy as np
from measuring import data_parser, store
from scipy.spatial.distance import cdist

from empvit.contours.gasf import resample
from empvit.contours.recipe import Recipe
from empvit.data.boats import NO_BOAT, UNKNOWN, simulated_boats
from empvit.inferencer import BoatInferencer
from empvit.plugin.evaluate import evaluate_model
from empvit.tracking.boats import boat_in_view
from empvit.tracking.site import Site


def series_of(split: str, joined: bool) -> tuple[np.ndarray, np.ndarray]:
    """Training boats are entered once from each starting view, as the network's augmentation shows them."""
    recipe, series, labels = Recipe(), [], []
    for boat in simulated_boats(split):
        takes = [boat_in_view(scans, Site(), recipe.gap) for scans in boat.read_views()]
        views = [recipe.profile(take[0]) for take in takes if take]
        for start in range(1 if joined and split == "test" else len(views)):
            series.append(resample(recipe.series(views[start:] + views[:start] if joined else [views[start]]), 224))
            labels.append(boat.label)
    return np.array(series), np.array(labels)


def simulated() -> dict[str, Any]:
    inferencer = BoatInferencer("empvit-base_simulated")
    results = {}
    for (title, confusion), joined in zip(evaluate_model(inferencer, None).items(), (True, False), strict=True):
        (known, labels), (asked, truths) = (series_of(split, joined) for split in ("train", "test"))
        nearest = labels[cdist(asked, known, "sqeuclidean").argmin(1)]
        results[title] = {
            "count": len(truths),
            "empvit": confusion.accuracy,
            "unknown": confusion.counts[:, confusion.names.index(UNKNOWN)].sum() / confusion.counts.sum(),
            "nearest_neighbour": np.mean(nearest == truths),
        }
    clutter = [inferencer.views("", thing.read_views()[:1]).label for thing in simulated_boats("test", clutter=True)]
    return {
        "accuracy": results,
        "clutter_rejected": np.isin(clutter, [UNKNOWN, NO_BOAT]).mean(),
        "steps": inferencer.model_file.training["steps"],
    }


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument(
        "--runs", type=Path, required=True, help="a folder with a work directory named after each UCR set"
    )
    args = parser.parse_args()
    ucr = {}
    for run in sorted(args.runs.iterdir()):
        inferencer = BoatInferencer(run)
        (confusion,) = evaluate_model(inferencer, args.data / "ucr" / run.name).values()
        ucr[run.name] = {"accuracy": confusion.accuracy} | {
            key: inferencer.model_file.training[key] for key in ("steps", "minutes")
        }
    store("laser_accuracy", {"simulated": simulated(), "ucr": ucr})


if __name__ == "__main__":
    main()
