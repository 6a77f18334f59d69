"""The shipped detector on SSDD test: as it is, degraded, exported, and its measurements of ships."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from measuring import data_parser, run_command, store

from mmship.runtimes.network import raising
from swintfrm import DEFAULT_MODEL
from swintfrm.data.degrade import add_sidelobes, speckle
from swintfrm.data.scoring import Matches, ScoredImage
from swintfrm.data.splits import SUBSETS, LabelledImage, Splits
from swintfrm.imagery.reading import read_image
from swintfrm.inferencer import ShipInferencer
from swintfrm.plugin.evaluate import detect_in_split, evaluate_model
from swintfrm.search.measure import measure_ship

RNG = np.random.default_rng(1)


def with_sidelobes(amplitude: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    for box in boxes:
        add_sidelobes(amplitude, box, RNG)
    return amplitude


def shrunk(factor: float) -> Callable[..., np.ndarray]:
    return lambda image, _: cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


DEGRADATIONS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "None": lambda image, _: image,
    "Half the resolution": shrunk(1 / 2),
    "A third of the resolution": shrunk(1 / 3),
    "Single-look speckle": lambda image, _: image * np.sqrt(RNG.exponential(size=image.shape)),
    "Rough sea (clutter at grey 60)": lambda image, _: np.hypot(image, 60 * speckle(image.shape, 2, 0.8, RNG)),
    "Gamma 0.5": lambda image, _: 255 * (image / 255) ** 0.5,
    "Gamma 2": lambda image, _: 255 * (image / 255) ** 2,
    "Sidelobes on every ship": with_sidelobes,
}


def with_intervals(scored: list[ScoredImage], threshold: float) -> dict[str, Any]:
    matches = Matches(scored)
    intervals = {
        f"{name}_interval": np.percentile(x, [2.5, 97.5]).tolist() for name, x in matches.resampled_ap().items()
    }
    return matches.figures(threshold) | intervals


def scores_on(
    inferencer: ShipInferencer, images: list[LabelledImage], degrade: Callable[..., np.ndarray]
) -> dict[str, float]:
    pixels = [cv2.convertScaleAbs(degrade(read_image(image.path).astype(np.float32), image.boxes)) for image in images]
    scored = [
        ScoredImage(
            image.boxes * np.tile(np.divide(changed.shape[::-1], (image.width, image.height)), 2),
            image.labels,
            findings.found,
        )
        for image, changed, findings in zip(images, pixels, raising(inferencer.search(pixels, 0)), strict=True)
    ]
    return Matches(scored).figures(inferencer.model_file.threshold)


def empty_sea(inferencer: ShipInferencer) -> dict[str, int]:
    seas = [
        cv2.convertScaleAbs(level * speckle((800, 800), looks, grain, RNG))
        for level in (10, 25, 50, 90)
        for looks in (1, 2, 5)
        for grain in (0.3, 0.8)
    ]
    return {
        "images": len(seas),
        "detections": sum(len(found["scores"]) for found in inferencer(seas)["predictions"]),
    }


def measurements(inferencer: ShipInferencer, images: list[LabelledImage]) -> dict[str, Any]:
    """From the detected boxes, against the rotated boxes of the ships over 20 px that were found."""
    lengths, headings = [], []
    for image, found in zip(images, inferencer([image.path for image in images])["predictions"], strict=True):
        boxes, grey = np.reshape(found["bboxes"], (-1, 4)), read_image(image.path)
        for corners in image.rotated if len(boxes) and image.rotated is not None else []:
            axis = max(np.diff(corners[:3], axis=0), key=np.linalg.norm)
            distances = np.linalg.norm((boxes[:, :2] + boxes[:, 2:]) / 2 - corners.mean(0), axis=1)
            if (length := np.linalg.norm(axis)) > 20 and distances.min() < length / 3:
                shape = measure_ship(grey, boxes[distances.argmin()], np.array([[1, 0], [0, -1]]))
                lengths.append(shape.length / length - 1)
                headings.append(abs((shape.heading - np.degrees(np.arctan2(axis[0], -axis[1])) + 90) % 180 - 90))
    return {
        "ships": len(lengths),
        "length_error": np.median(np.abs(lengths)),
        "length_bias": np.median(lengths),
        "heading_error": np.median(headings),
    }


def exports(ssdd: Path) -> dict[str, float]:
    results = {
        "The default: ONNX Runtime, INT8": evaluate_model(ShipInferencer(), ssdd)["ap50_95"],
        "PyTorch": evaluate_model(ShipInferencer(runtime="torch"), ssdd)["ap50_95"],
    }
    for title, runtime, flags in (
        ("ONNX export", "onnx", []),
        ("OpenVINO export", "openvino", []),
        ("OpenVINO export, INT8", "openvino", ["--int8"]),
    ):
        with tempfile.TemporaryDirectory() as folder:
            run_command("export", DEFAULT_MODEL, "--to", runtime, "--data", ssdd, "--out", folder, *flags)
            results[title] = evaluate_model(ShipInferencer(folder, runtime=runtime), ssdd)["ap50_95"]
    return results


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    inferencer, test = ShipInferencer(), Splits(data / "SSDD").read("test")
    model, (_, scored) = inferencer.model_file, detect_in_split(inferencer, data / "SSDD")
    parts = {"all": scored} | {name: [image for image in scored if image.subset == name] for name in SUBSETS}
    store(
        "detector_accuracy",
        {
            "training": model.training,
            "threshold": model.threshold,
            "ssdd": {name: with_intervals(part, model.threshold) for name, part in parts.items()},
            "degraded": {name: scores_on(inferencer, test, degrade) for name, degrade in DEGRADATIONS.items()},
            "empty_sea": empty_sea(inferencer),
            "measurements": measurements(inferencer, test),
            "exports": exports(data / "SSDD"),
        },
    )


if __name__ == "__main__":
    main()
