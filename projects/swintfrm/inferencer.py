"""Ship detection from Python."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmship.errors import UserError
from mmship.model_file import open_model
from mmship.runtimes.loading import load_network
from swintfrm.detections import Detections, read_outputs
from swintfrm.drawing import draw_detections, picture_names, save_picture
from swintfrm.images import IMAGE_SUFFIXES, as_image, read_image
from swintfrm.network_input import InputScaling

DEFAULT_MODEL = "shipnet-n_ssdd"

Source = str | Path | np.ndarray


def list_images(path: str) -> list[str]:
    """A file as it was given, or the images in a folder and the folders below it, in name order."""
    if Path(path).is_file():
        return [path]
    if not Path(path).is_dir():
        raise UserError(f"{path}: no such file or folder")
    inside = sorted(
        found.relative_to(path)
        for found in Path(path).rglob("[!.]*")
        if found.suffix.lower() in IMAGE_SUFFIXES and not found.name.endswith(".ships.png")
    )
    if not inside:
        raise UserError(f"{path}: holds no images ({', '.join(IMAGE_SUFFIXES)})")
    return [f"{path.rstrip('/')}/{name}" for name in inside]


class ShipInferencer:
    """Finds ships in images. It is called like MMDetection's DetInferencer.

    Args:
        model: A shipped model's name, a model file, a work directory or an export directory.
        device: `cpu`, `cuda` or `cuda:N`; by default a GPU if there is one.
        runtime: `torch`, `onnx` or `openvino`; by default the fastest at hand.
    """

    def __init__(
        self, model: str | Path = DEFAULT_MODEL, device: str | None = None, runtime: str | None = None
    ) -> None:
        self.model_file = open_model(model, "detection")
        self.scaling = InputScaling(**self.model_file.input)
        self.network = load_network(self.model_file, "swintfrm.graph", device, runtime)

    def __call__(
        self,
        inputs: Source | Sequence[Source],
        pred_score_thr: float | None = None,
        return_vis: bool = False,
        out_dir: str | Path = "",
        batch_size: int | None = None,
    ) -> dict[str, list[Any]]:
        """Detect in files, folders or arrays (grey or BGR).

        Gives `predictions`, a dict of `bboxes`, `scores` and `labels` for each image, and with
        `return_vis` RGB pictures under `visualization`. `out_dir` gets the pictures in `vis/`.
        Scores under `pred_score_thr`, by default the model's own threshold, are left out.
        """
        sources: list[Any] = []
        for given in [inputs] if isinstance(inputs, Source) else inputs:
            sources += [given] if isinstance(given, np.ndarray) else list_images(str(given))
        names = picture_names([Path("array" if isinstance(x, np.ndarray) else x) for x in sources])
        results: dict[str, list[Any]] = {"predictions": [], "visualization": []}
        for name, outcome in zip(names, self.detect(sources, pred_score_thr, batch_size), strict=True):
            if isinstance(outcome, UserError):
                raise outcome
            image, found = outcome
            results["predictions"].append(
                {
                    "labels": found.labels.tolist(),
                    "scores": found.scores.tolist(),
                    "bboxes": found.boxes.tolist(),
                }
            )
            if return_vis or out_dir:
                picture = draw_detections(image, found, self.model_file.classes)
                if return_vis:
                    results["visualization"].append(picture)
                if out_dir:
                    save_picture(picture, Path(out_dir, "vis", name))
        return results

    def detect(
        self, sources: Sequence[Source], threshold: float | None = None, batch_size: int | None = None
    ) -> Iterator[tuple[np.ndarray, Detections] | UserError]:
        """Each image's pixels and ships, in order; or the error that kept it from being read."""
        threshold = self.model_file.threshold if threshold is None else threshold

        def prepare(source: Source) -> tuple[np.ndarray, np.ndarray]:
            channels = self.scaling.channels
            image = (
                as_image(source, channels)
                if isinstance(source, np.ndarray)
                else read_image(Path(source), channels)
            )
            return image, self.scaling.prepare(image)

        def finish(image: np.ndarray, outputs: dict[str, np.ndarray]) -> tuple[np.ndarray, Detections]:
            found = read_outputs(outputs, self.model_file.model["test_cfg"], threshold)
            boxes = self.scaling.restore(found.boxes, image.shape[1], image.shape[0])
            inside = (boxes[:, 2:] > boxes[:, :2]).all(1)  # not wholly in the padding
            return image, Detections(boxes[inside], found.scores[inside], found.labels[inside])

        return self.network.map(sources, prepare, finish, batch_size)
