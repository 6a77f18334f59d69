"""Writes labels in YOLO's format."""

from pathlib import Path

import numpy as np

from swintfrm.data.splits import LabelledImage


def write_yolo_labels(image: LabelledImage, path: Path) -> None:
    corners = image.boxes.reshape(-1, 2, 2) / (image.width, image.height)
    np.savetxt(path, np.column_stack([image.labels, corners.mean(1), np.diff(corners, axis=1)[:, 0]]), "%g")
