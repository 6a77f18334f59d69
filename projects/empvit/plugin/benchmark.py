"""How `mmship benchmark` measures and plots classifiers."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from empvit.contours.recipe import Recipe
from empvit.data.confusion_picture import save_confusion_picture
from empvit.data.scoring import Confusion
from empvit.inferencer import BoatInferencer
from empvit.models.graph import build_graph
from empvit.plugin.evaluate import answers_on_test_part
from mmship.benchmark.results import Result, resample_weights
from mmship.figures import save_plot
from mmship.tables import write_table

__all__ = ["answer", "assess", "build_graph", "cost_input", "save_plots"]


def cost_input(model_input: dict[str, Any]) -> np.ndarray:
    return Recipe(**model_input).image(np.linspace(0, 1, 256))[None]


def answer(model: Any, outputs: dict[str, np.ndarray]) -> int:
    return int(outputs["output"].argmax())


def assess(model: Path, roots: Sequence[Path], folder: Path, result: Result) -> None:
    """Add the test scores to `result`, and save the predictions and their confusion matrix in `folder`."""
    inferencer = BoatInferencer(model)
    parts = [next(iter(answers_on_test_part(inferencer, root).items())) for root in roots or (None,)]
    title, pairs = ", ".join(dict(parts)), [pair for _, part in parts for pair in part]
    confusion = Confusion.of(pairs, inferencer.model_file.classes)
    write_table(folder / "predictions.csv", ("true", "predicted"), pairs)
    save_confusion_picture({title: confusion}, folder / "confusion.png")
    right = np.array([truth == given for truth, given in pairs])
    result.scores = {"accuracy": confusion.accuracy, "macro_f1": confusion.macro_f1}
    result.learned = bool(right.sum() > max(Counter(truth for truth, _ in pairs).values()))  # than one fixed answer
    result.resampled = {"accuracy": (resample_weights(len(right)) @ right / len(right)).tolist()}


def save_plots(results: dict[str, Result], rows: dict[str, dict[str, Any]], out: Path) -> None:
    points = {name: ([row["latency_ms"]], [row["accuracy"]]) for name, row in rows.items()}
    save_plot(points, "Latency (ms)", "Accuracy (%)", out / "accuracy_latency.png", log_x=True)
