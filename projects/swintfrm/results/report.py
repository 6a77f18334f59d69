"""One HTML file that works offline: an overview with markers, and a sortable table with a chip of each ship."""

import base64
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from jinja2 import Environment

from mmship.files import replacing
from swintfrm.results.findings import Findings


def _data_url(image: np.ndarray) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", image)[1].tobytes()).decode()


def _chips(findings: Findings) -> list[np.ndarray]:
    if findings.chips or findings.picture is None:
        return findings.chips
    boxes = findings.found.boxes
    sides = np.maximum(2 * (boxes[:, 2:] - boxes[:, :2]).max(1), 32).astype(int).tolist()
    centres = ((boxes[:, :2] + boxes[:, 2:]) / 2).tolist()
    return [
        cv2.getRectSubPix(findings.picture, (side, side), centre) for side, centre in zip(sides, centres, strict=True)
    ]


def write_report(path: Path, findings: Sequence[Findings], classes: Sequence[str]) -> None:
    template = Environment(autoescape=True).from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    inputs = [(found, list(zip(found.rows(classes), _chips(found), strict=True))) for found in findings]
    with replacing(path) as scratch:
        scratch.write_text(template.render(inputs=inputs, data_url=_data_url), "utf-8")
