"""How `mmship benchmark` measures and plots detectors."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mmship.benchmark.results import Result
from mmship.figures import save_figure, save_plot
from mmship.files import replacing
from swintfrm.data.scoring import Matches, ScoredImage, score_detections
from swintfrm.data.simulate import simulate_scene
from swintfrm.imagery.network_input import InputScaling
from swintfrm.imagery.reading import as_image
from swintfrm.inferencer import ShipInferencer
from swintfrm.models.graph import build_graph
from swintfrm.plugin.evaluate import detect_in_split
from swintfrm.plugin.mistakes import LEGEND, draw_outcomes
from swintfrm.results.detections import Detections, read_outputs

__all__ = ["answer", "assess", "build_graph", "cost_input", "save_plots"]
_EXAMPLES = 4
_LEAST_AP50 = 0.1


def cost_input(model_input: dict[str, Any]) -> np.ndarray:
    """A 640 px square, as the model would take it."""
    scaling = InputScaling(**model_input)
    return scaling.prepare(as_image(simulate_scene(640, 640)[0], scaling.channels))[None]


def answer(model: Any, outputs: dict[str, np.ndarray]) -> Detections:
    return read_outputs(outputs, model.test_cfg, threshold=0)


def _save_coco(paths: list[Path], scored: list[ScoredImage], path: Path) -> None:
    """SSDD's COCO files number images by their names, and classes from 0."""
    results = [
        {
            "image_id": int(file.stem) if file.stem.isdecimal() else file.stem,
            "category_id": label,
            "bbox": [round(value, 2) for value in (x1, y1, x2 - x1, y2 - y1)],
            "score": round(score, 5),
        }
        for file, image in zip(paths, scored, strict=True)
        for (x1, y1, x2, y2), score, label in zip(*(values.tolist() for values in image.found), strict=True)
    ]
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(results))


def assess(model: Path, roots: Sequence[Path], folder: Path, result: Result) -> None:
    """Add the test scores to `result`, and save the predictions in `folder`."""
    inferencer = ShipInferencer(model)
    threshold = inferencer.model_file.threshold
    parts = [detect_in_split(inferencer, root) for root in roots or (None,)]
    paths, scored = [path for part, _ in parts for path in part], [image for _, part in parts for image in part]
    _save_coco(paths, scored, folder / "predictions.coco.json")
    matches = Matches(scored)
    result.scores = {
        k: v for k, v in score_detections(scored, threshold).items() if k != "threshold" and not k.endswith("_px")
    }
    result.scores |= matches.ap_by_size()
    result.learned = result.scores["ap50"] >= _LEAST_AP50
    result.resampled = {name: values.tolist() for name, values in matches.resampled_ap().items()}
    thresholds = np.linspace(0.001, 1, 200)
    precision, recall, f1 = np.array([matches.at_threshold(value) for value in thresholds]).T
    # Busy scenes by the labels alone, so that every model is shown the same ones.
    busiest = sorted(range(len(scored)), key=lambda i: (scored[i].subset != "inshore", -len(scored[i].boxes)))
    result.details = {
        "precision_recall": [recall[recall > 0].tolist(), precision[recall > 0].tolist()],
        "f1_threshold": [thresholds.tolist(), f1.tolist()],
        "examples": {str(paths[i].resolve()): matches.outcomes(i, threshold) for i in busiest[: 3 * _EXAMPLES : 3]},
    }


def _save_side_by_side(results: dict[str, Result], path: Path) -> None:
    images = list(next(iter(results.values())).details["examples"])
    figure = Figure((3.6 * len(images), 0.5 + 2.9 * len(results)), layout="constrained")
    figure.suptitle(LEGEND)
    grid = figure.subplots(len(results), len(images), squeeze=False)
    for row, (name, result) in zip(grid, results.items(), strict=True):
        row[0].set_title(name, loc="left", parse_math=False)
        for axes, (image, outcomes) in zip(row, result.details["examples"].items(), strict=False):
            axes.imshow(draw_outcomes(Path(image), outcomes, thickness=2))
            axes.set_axis_off()
    save_figure(figure, path)


def save_plots(results: dict[str, Result], rows: dict[str, dict[str, Any]], out: Path) -> None:
    """Curves and pictures are of each config's first seed."""
    for key, x, y in (("precision_recall", "Recall", "Precision"), ("f1_threshold", "Score threshold", "F1")):
        save_plot({name: result.details[key] for name, result in results.items()}, x, y, out / f"{key}.png")
    points = {name: ([row["recall"]], [row["precision"]]) for name, row in rows.items()}
    save_plot(points, "Recall (%)", "Precision (%)", out / "precision_recall_scatter.png")
    points = {name: ([row["latency_ms"]], [row["ap50_95"]]) for name, row in rows.items()}
    save_plot(points, "Latency (ms)", "AP50:95 (%)", out / "ap_latency.png", log_x=True)
    _save_side_by_side(results, out / "detections.png")
