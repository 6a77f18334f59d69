"""Writes labels and data sets in YOLO's format."""

import json
import shutil
from pathlib import Path

import numpy as np

from swintfrm.data.splits import LabelledImage, Splits


def write_yolo_labels(image: LabelledImage, path: Path) -> None:
    corners = image.boxes.reshape(-1, 2, 2) / (image.width, image.height)
    np.savetxt(path, np.column_stack([image.labels, corners.mean(1), np.diff(corners, axis=1)[:, 0]]), "%g")


def write_peers_set(splits: Splits, root: Path) -> Path:
    """The same training and validation images as ours."""
    for part in ("train", "val"):
        (root / part).mkdir(parents=True)
        for image in splits.read(part):
            write_yolo_labels(
                image, Path(shutil.copyfile(image.path, root / part / image.path.name)).with_suffix(".txt")
            )
    path = root / "set.yaml"
    path.write_text(json.dumps({"path": str(root), "train": "train", "val": "val", "names": ["ship"]}))
    return path
