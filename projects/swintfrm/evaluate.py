"""Tests a finished model through the same code as `mmship detect`."""

from pathlib import Path

from mmship.errors import UserError
from mmship.progress import track
from mmship.runtimes.network import raising
from swintfrm.data.scoring import ScoredImage, score_detections
from swintfrm.data.splits import SUBSETS, Splits
from swintfrm.inferencer import ShipInferencer

_COLUMNS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "best_f1": "Best F1",
    "ap50": "AP50",
    "ap50_95": "AP50:95",
}


def detect_in_split(
    inferencer: ShipInferencer, root: Path | None, split: str = "test"
) -> tuple[list[Path], list[ScoredImage]]:
    """Every candidate down to the model's lowest score, beside the labels."""
    if root is None:
        raise UserError("give the data set's folder with --data")
    model = inferencer.model_file
    images = Splits(root, model.classes, model.training["split_seed"]).read(split)
    paths = [image.path for image in images]
    outcomes = track(raising(inferencer.search(paths, threshold=0)), len(images), "Testing")
    return paths, [
        ScoredImage(image.boxes, image.labels, findings.found, image.subset)
        for image, findings in zip(images, outcomes, strict=True)
    ]


def evaluate_model(inferencer: ShipInferencer, root: Path | None, split: str = "test") -> dict[str, float]:
    """`score_detections` at the model's own threshold."""
    return score_detections(detect_in_split(inferencer, root, split)[1], inferencer.model_file.threshold)


def format_scores(scores: dict[str, float]) -> str:
    """A table in per cent, with a row for each subset that the data has."""
    lines = [" " * 8 + "".join(f"{title:>11}" for title in _COLUMNS.values())]
    for name, prefix in {"all": "", **{subset: f"{subset}_" for subset in SUBSETS}}.items():
        if f"{prefix}ap50" in scores:
            lines.append(f"{name:8}" + "".join(f"{100 * scores[prefix + key]:11.1f}" for key in _COLUMNS))
    return "\n".join([*lines, f"Precision, recall and F1 are at IoU 0.5 and score {scores['threshold']:.3f}."])
