"""From pixels to a network's input and back, as the config's test pipeline would do it."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from mmship.errors import UserError

_STEPS_THAT_KEEP_PIXELS = {"LoadImageFromFile", "LoadSARImage", "LoadAnnotations", "PackDetInputs"}


@dataclass(frozen=True)
class InputScaling:
    """A detector's `input` entry in its model file."""

    mean: list[float]
    """One value per input channel."""
    std: list[float]
    rgb: bool = False
    scale: list[int] | None = None
    """Width and height to resize to; None keeps the native size."""
    keep_ratio: bool = True
    pad_size: list[int] | None = None
    pad_divisor: int = 1
    pad_value: float = 0.0
    """After normalisation."""

    @classmethod
    def from_config(cls, pipeline: list[dict[str, Any]], preprocessor: dict[str, Any]) -> InputScaling:
        channels = 1 if pipeline[0].get("color_type") == "grayscale" else 3
        mean, std = (
            np.broadcast_to(preprocessor.get(key) or default, channels).tolist()
            for key, default in (("mean", 0.0), ("std", 1.0))
        )
        options: dict[str, Any] = {
            "rgb": bool(preprocessor.get("bgr_to_rgb")),
            "pad_divisor": preprocessor.get("pad_size_divisor", 1),
            "pad_value": preprocessor.get("pad_value", 0),
        }
        for step in pipeline:
            if step["type"] == "Resize" and "scale" in step:
                options |= {"scale": list(step["scale"]), "keep_ratio": step.get("keep_ratio", False)}
            elif step["type"] == "Pad":
                fill = step.get("pad_val", 0)
                fill = np.mean(fill["img"] if isinstance(fill, dict) else fill)
                options |= {
                    "pad_size": step.get("size") or (options["scale"] if step.get("pad_to_square") else None),
                    "pad_divisor": step.get("size_divisor") or options["pad_divisor"],
                    "pad_value": float((fill - np.mean(mean)) / np.mean(std)),
                }
            elif step["type"] == "RandomCenterCropPad":  # CenterNet's way of padding for its 32-pixel stride
                options["pad_divisor"] = 32
            elif step["type"] not in _STEPS_THAT_KEEP_PIXELS and step.get("scale_factor") != 1:
                raise UserError(f"a model file cannot hold the test transform {step['type']}; use Resize and Pad")
        return cls(mean, std, **options)

    @property
    def channels(self) -> int:
        return len(self.mean)

    def resized_size(self, width: int, height: int) -> tuple[int, int]:
        if self.scale is None:
            return width, height
        if not self.keep_ratio:
            return self.scale[0], self.scale[1]
        factor = min(max(self.scale) / max(width, height), min(self.scale) / min(width, height))
        return max(int(width * factor + 0.5), 1), max(int(height * factor + 0.5), 1)

    def padded_size(self, width: int, height: int) -> tuple[int, int]:
        """The network input's width and height for an image of this size."""
        sides = np.maximum(self.resized_size(width, height), self.pad_size or 0)
        padded_width, padded_height = -(-sides // self.pad_divisor) * self.pad_divisor
        return int(padded_width), int(padded_height)

    def prepare(self, image: np.ndarray) -> np.ndarray:
        """float32 (channels, height, width) from the output of `read_image`."""
        original = image.shape[1], image.shape[0]
        width, height = self.resized_size(*original)
        if (width, height) != original:
            image = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
        planes = [image] if image.ndim == 2 else cv2.split(image)[:: -1 if self.rgb else 1]
        prepared = np.full((self.channels, *self.padded_size(*original)[::-1]), self.pad_value, np.float32)
        for target, plane, mean, std in zip(prepared, planes, self.mean, self.std, strict=True):
            target[:height, :width] = cv2.LUT(plane, (np.arange(256, dtype=np.float32) - mean) / std)
        return prepared

    def restore(self, boxes: np.ndarray, width: int, height: int) -> np.ndarray:
        """Boxes on the network's input, in the pixels of the original image."""
        size = np.array([width, height] * 2, np.float32)
        return (boxes * (size / np.array(self.resized_size(width, height) * 2, np.float32))).clip(0, size)
