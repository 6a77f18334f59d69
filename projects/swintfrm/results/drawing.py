"""Annotated pictures."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from mmship.files import replacing
from swintfrm.imagery.inputs import PICTURE_SUFFIX
from swintfrm.results.detections import Detections
from swintfrm.results.findings import Findings

_YELLOW = (255, 200, 0)


def draw_detections(image: np.ndarray, found: Detections, classes: Sequence[str]) -> np.ndarray:
    """An RGB picture of a grey or BGR image, with each box and its score. One class goes unnamed."""
    picture = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if image.ndim == 2 else cv2.COLOR_BGR2RGB)
    for (left, top, right, bottom), score, label in zip(found.boxes.round().astype(int), *found[1:], strict=True):
        cv2.rectangle(picture, (left - 1, top - 1), (right, bottom), _YELLOW)
        text = f"{classes[label]} {score:.2f}" if len(classes) > 1 else f"{score:.2f}"
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.35, 1)
        corner = (min(left, picture.shape[1] - width), top - 4 if top > height + 4 else bottom + height + 3)
        for colour, thickness in (((0, 0, 0), 3), (_YELLOW, 1)):
            cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.35, colour, thickness, cv2.LINE_AA)
    return picture


def draw_findings(findings: Findings, classes: Sequence[str]) -> np.ndarray:
    """`findings` must have been made with pictures. A scene's may be smaller than the scene."""
    if findings.picture is None:
        raise ValueError("these findings have no picture")
    scale = np.tile(np.divide(findings.picture.shape[1::-1], (findings.width, findings.height)), 2)
    return draw_detections(findings.picture, findings.found._replace(boxes=findings.found.boxes * scale), classes)


def save_picture(picture: np.ndarray, path: Path) -> None:
    with replacing(path) as scratch:
        Image.fromarray(picture).save(scratch, compress_level=1)


def picture_names(images: Sequence[str]) -> list[str]:
    """A PNG name for each image. It is never an image's own name, and no two are the same."""
    names: dict[str, None] = {}
    for image in map(Path, images):
        name, copy = f"{image.stem}{PICTURE_SUFFIX}", 1
        while name in names:
            copy += 1
            name = f"{image.stem}-{copy}{PICTURE_SUFFIX}"
        names[name] = None
    return list(names)
