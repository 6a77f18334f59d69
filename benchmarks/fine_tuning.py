"""Fine-tuning beside training from scratch, on 48 images from a simulated other radar."""

import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from measuring import RESULTS, data_parser, run_command
from yolo_labels import write_yolo_labels

from mmship.catalogue import shipped_models
from swintfrm import DEFAULT_MODEL
from swintfrm.data.degrade import speckle
from swintfrm.data.splits import Splits
from swintfrm.imagery.reading import read_image

LABELLED = 48


def write_shifted_set(ssdd: Path, root: Path) -> None:
    """SSDD's test images, which the shipped model never saw: coarser, in rough sea, and shown in decibels."""
    rng, images = np.random.default_rng(0), Splits(ssdd).read("test")
    for place, index in enumerate(rng.permutation(len(images))):
        image, folder = images[index], root / ("train" if place < LABELLED else "test")
        folder.mkdir(parents=True, exist_ok=True)
        coarse = cv2.resize(read_image(image.path), None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
        decibels = 20 * np.log10(np.hypot(coarse, 40 * speckle(coarse.shape, 2, 0.5, rng)))
        cv2.imwrite(str(folder / f"{index}.png"), (5 * decibels).clip(0, 255).astype(np.uint8))
        write_yolo_labels(image, folder / f"{index}.txt")


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_shifted_set(data / "SSDD", folder / "set")
        shipped = shutil.copy(shipped_models()[DEFAULT_MODEL], folder / "shipped.safetensors")
        flags = ["--data", folder / "set", "--minutes", 0.75, "--out", folder / "out"]
        run_command("benchmark", "shipnet-n_ssdd", "shipnet-n_finetune", shipped, *flags)
        shutil.copy(folder / "out/results.csv", RESULTS / "fine_tuning.csv")


if __name__ == "__main__":
    main()
