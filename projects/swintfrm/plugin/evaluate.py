"""Tests a finished model through the same code as `mmship detect`."""

import re
from pathlib import Path
from typing import Any

from mmship.errors import UserError
from mmship.progress import track
from mmship.project import TestRequest
from mmship.runtimes.network import raising
from swintfrm.data.folders import SUBSETS
from swintfrm.data.layouts import find_layout
from swintfrm.data.scoring import SIZE_NAMES, Matches, ScoredImage, score_detections
from swintfrm.data.splits import Splits, refuse_if_no_boxes
from swintfrm.inferencer import ShipInferencer
from swintfrm.plugin.mistakes import LEGEND, save_worst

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
    splits = Splits(root, model.classes, model.training["split_seed"])
    splits.print_notes(split)
    images = splits.read(split)
    refuse_if_no_boxes(images, [root], split)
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
    """Tables in per cent: a row for each subset that the data has, and the recall by size."""
    if "ap50_95" not in scores:  # a config's own metric has printed its figures
        return ""
    lines = [" " * 8 + "".join(f"{title:>11}" for title in _COLUMNS.values())]
    for name, prefix in {"all": "", **{subset: f"{subset}_" for subset in SUBSETS}}.items():
        if f"{prefix}ap50" in scores:
            lines.append(f"{name:8}" + "".join(f"{100 * scores[prefix + key]:11.1f}" for key in _COLUMNS))
    lines += [f"Precision, recall and F1 are at IoU 0.5 and score {scores['threshold']:.3f}.", ""]
    lines.append(f"{'Longer side':16}{'Ships':>8}{'Recall':>8}")
    for name in SIZE_NAMES:
        if f"ships_{name}" in scores:
            title = re.sub(r"(?<=\d)_(?=\d)", " to ", name).replace("_", " ")
            lines.append(f"{title:16}{scores[f'ships_{name}']:8.0f}{100 * scores[f'recall_{name}']:8.1f}")
    return "\n".join(lines)


def data_files(root: Path) -> list[Path]:
    return find_layout(root).files()


def test_model(request: TestRequest) -> tuple[dict[str, Any], str]:
    inferencer = ShipInferencer(request.model, request.device, request.runtime)
    threshold = inferencer.model_file.threshold
    paths, scored = detect_in_split(inferencer, request.root, "all" if request.whole_set else "test")
    scores = score_detections(scored, threshold)
    text = format_scores(scores)
    if request.show_dir:
        count = save_worst(paths, Matches(scored), threshold, request.show_dir)
        text += f"\n\nDrew the {count} images with the most mistakes in {request.show_dir}. {LEGEND}."
    return scores, text
