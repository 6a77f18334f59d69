"""Pictures of the images on which a detector does worst."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mmship.files import refuse_to_overwrite
from swintfrm.data.scoring import Matches
from swintfrm.imagery.reading import read_image
from swintfrm.results.drawing import picture_names, save_picture

LEGEND = "Hits in green, misses in red, false alarms in yellow"
_COLOURS = {"hit": (0, 220, 0), "miss": (255, 40, 40), "false alarm": (255, 200, 0)}
_PICTURES = 20


def draw_outcomes(path: Path, outcomes: dict[str, list[list[float]]], thickness: int = 1) -> np.ndarray:
    """The image in RGB, with the boxes that `Matches.outcomes` gives."""
    picture = cv2.cvtColor(read_image(path, 3), cv2.COLOR_BGR2RGB)
    for kind, boxes in outcomes.items():
        for left, top, right, bottom in np.round(boxes).astype(int):
            cv2.rectangle(picture, (left - 1, top - 1), (right, bottom), _COLOURS[kind], thickness)
    return picture


def save_worst(paths: Sequence[Path], matches: Matches, threshold: float, folder: Path) -> int:
    """Draw the images with the most misses and false alarms, the worst first. Gives their number."""
    outcomes = {path: matches.outcomes(index, threshold) for index, path in enumerate(paths)}
    mistakes = {path: len(found["miss"]) + len(found["false alarm"]) for path, found in outcomes.items()}
    worst = sorted(filter(mistakes.__getitem__, paths), key=mistakes.__getitem__, reverse=True)[:_PICTURES]
    targets = [folder / f"{rank:02}-{name}" for rank, name in enumerate(picture_names([*map(str, worst)]), 1)]
    refuse_to_overwrite(paths, targets)
    for path, target in zip(worst, targets, strict=True):
        save_picture(draw_outcomes(path, outcomes[path]), target)
    return len(worst)
