"""Ship outlines, which give a tight box after any rotation or cut."""

import cv2
import numpy as np

_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], 1)
HULL = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** 0.8  # a little fuller than an ellipse
_MIN_VISIBLE = 0.2


def ship_outlines(boxes: np.ndarray, rotated: np.ndarray | None) -> np.ndarray:
    """(ships, 32, 2) convex outlines that touch all four sides of each box.

    With rotated boxes (ships, 4, 2), each outline lies along the one nearest to its box.
    """
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    shapes = np.broadcast_to(HULL, (len(boxes), *HULL.shape))
    if rotated is not None and len(rotated):
        nearest = rotated[np.linalg.norm(centres[:, None] - rotated.mean(1), axis=2).argmin(1)]
        shapes = HULL @ np.diff(nearest[:, :3], axis=1)
    shapes = shapes / np.maximum(np.abs(shapes).max(1, keepdims=True), 1e-6)
    return centres[:, None] + shapes * (boxes[:, None, 2:] - boxes[:, None, :2]) / 2


def warp(pixels: np.ndarray, matrix: np.ndarray, width: int, height: int) -> np.ndarray:
    """Apply a (2, 3) map given for box coordinates, where a pixel's centre is at 0.5, not OpenCV's 0."""
    for_centres = matrix.copy()
    for_centres[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
    return cv2.warpAffine(pixels, for_centres, (width, height), flags=cv2.INTER_LINEAR)


def visible_boxes(outlines: np.ndarray, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    """The box of each outline's part inside a window, and whether enough of the ship is left to count."""
    boxes = np.concatenate([outlines.min(1), outlines.max(1)], 1)
    inside = boxes.clip(0, [width, height, width, height])
    visible = (inside[:, 2:] - inside[:, :2] >= 1).all(1)
    window = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    for index in np.flatnonzero(visible & (np.abs(inside - boxes) > 0.01).any(1)):
        outline = outlines[index].astype(np.float32)
        area, part = cv2.intersectConvexConvex(outline, window)
        visible[index] = area > _MIN_VISIBLE * cv2.contourArea(outline)
        if visible[index]:
            inside[index] = [*part.min((0, 1)), *part.max((0, 1))]
    return inside, visible
